import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LANGUAGES } from '#shared/language';

const folder = (language) => new URL(`../../../shared/locales/${language}/`, import.meta.url);
const files = new Set(
  LANGUAGES.flatMap((language) => readdirSync(folder(language))).filter((name) => name.endsWith('.json')),
);

function flatten(tree, prefix = '') {
  return Object.entries(tree).flatMap(([key, value]) =>
    typeof value === 'string' ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

const strings = (language, file) =>
  flatten(JSON.parse(readFileSync(new URL(file, folder(language)), 'utf8')));

/** The singular may spell its number out, as in "a call", so `count` is left aside there. */
function placeholders([key, text]) {
  const names = new Set([...text.matchAll(/\{\{\s*(\w+)/g)].map((match) => match[1]));
  if (key.endsWith('_one')) names.delete('count');
  return [key, [...names].sort()];
}

describe.each([...files])('%s', (file) => {
  test('has the same keys and placeholders in both languages', () => {
    const [english, chinese] = LANGUAGES.map((language) =>
      Object.fromEntries(strings(language, file).map(placeholders)),
    );
    expect(chinese).toEqual(english);
  });

  test('has no empty string, and no English sentence in Chinese', () => {
    const words = (text) => text.replace(/\{\{.*?\}\}/g, '').match(/[a-z]{2,} /gi)?.length ?? 0;
    expect(
      LANGUAGES.flatMap((language) => strings(language, file)).filter(([, text]) => !text.trim()),
    ).toEqual([]);
    expect(
      strings('zh-CN', file).filter(([, text]) => words(text) > 2 && !/\p{Script=Han}/u.test(text)),
    ).toEqual([]);
  });
});
