import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readPlainEntry } from '#core/config/entry';
import { CONFIG_KEYS, KEY_NAMES } from '#shared/config-keys';

const manual = readFileSync(new URL('../../../docs/config.md', import.meta.url), 'utf8');

function sampleFor(spec) {
  return {
    flag: !spec.default,
    text: 'sample',
    url: 'https://other.test/mcp',
    'flag-or-path': '/etc/ca.pem',
    seconds: 7.5,
    integer: 7,
    choice: spec.choices?.at(-1),
    names: ['x'],
    arguments: ['x'],
    variables: { A: 'x' },
    headers: { A: 'x' },
    rules: { network: ['x.test'], read: ['/x'], write: [] },
  }[spec.kind];
}

describe.each(KEY_NAMES)('%s', (key) => {
  const spec = CONFIG_KEYS[key];
  const base =
    spec.only === 'local'
      ? { command: 'run', scope: 'session' }
      : { url: 'https://x.test', client_cert: 'c.pem' };
  const siblings = key.startsWith('identity_header.') && { name: 'X-User', value: 'me' };
  const readWith = (value) =>
    readPlainEntry('a', {
      ...base,
      ...key
        .split('.')
        .reduceRight(
          (inner, step) => ({ [step]: step === 'identity_header' ? { ...siblings, ...inner } : inner }),
          value,
        ),
    });

  test('takes a value', () => {
    const { config, problems } = readWith(sampleFor(spec));
    expect(config).toHaveProperty(key, sampleFor(spec));
    expect(problems).toEqual([]);
  });

  test('refuses a value of the wrong kind', () => {
    expect(readWith([['x']])).toMatchObject({ config: null, error: { key, server: 'a' } });
  });

  if (spec.default !== null) {
    test('has its default, which may be written out', () => {
      expect(readWith(null).config).toHaveProperty(key, spec.default);
      expect(readWith(spec.default).problems).toEqual([]);
    });
  }

  test('is in the manual, with its default', () => {
    const row = manual.split('\n').find((line) => line.startsWith(`| \`${key}\` `));
    expect(row).toContain(spec.default === null ? key : `\`${spec.default}\``);
  });
});
