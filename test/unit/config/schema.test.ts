import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '#core/config/parse';
import { CONFIG_KEYS, KEY_NAMES } from '#shared/config-keys';
import { configSchema, manualRows } from '../../../build/config-schema';

const DOCS = join(import.meta.dirname, '../../../docs');
const manual = readFileSync(join(DOCS, 'config.md'), 'utf8');
const published = `${JSON.stringify(configSchema(manual), null, 2)}\n`;
const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(published));

/** As an editor reads it: YAML 1.2. */
const editorAccepts = (text: string) => validate(parse(text));
const readerAccepts = (text: string) =>
  !parseConfig(text).problems.some(({ severity }) => severity === 'error');

test('the published schema is current (`npm run schema` writes it)', async () => {
  await expect(published).toMatchFileSnapshot(join(DOCS, 'config.schema.json'));
});

test('the manual lists exactly the keys of a server, each with its default', () => {
  const listed = manualRows(manual).map((row) => [row.key, /^`(.*)`$/.exec(row.default)?.[1] ?? null]);
  const known = KEY_NAMES.map((key) => [key, CONFIG_KEYS[key].default?.toString() ?? null]);
  expect(listed.sort()).toEqual(known.sort());
});

test('the schema accepts every config that the manual shows', () => {
  const examples = readdirSync(DOCS)
    .filter((name) => name.endsWith('.md'))
    .flatMap((name) => [...readFileSync(join(DOCS, name), 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)])
    .map(([, text]) => text)
    .filter((text) => /^mcp_servers:/m.test(text));
  expect(examples).not.toEqual([]);
  expect(examples.filter((text) => !editorAccepts(text) || !readerAccepts(text))).toEqual([]);
});

const VALUES = [
  ...['', 'true', 'Off', '"yes"', 'maybe', '0', '1', '-1', '7.5', '"30"', '5_000', '70000', '99999999999'],
  ...['HTTP', 'streamable-http', 'legacy', 'hold', 'oauth', 'https://example.test/mcp', '"${SET_LATER}"'],
  ...['[]', '[a, 3.10, no]', '[[a]]', '{A: 1, B: x}', '{A: [x]}'],
];

test.each(KEY_NAMES)('the schema and the reader agree on the values of %s', (key) => {
  const endpoint = CONFIG_KEYS[key].only === 'local' ? 'command: run' : 'url: https://example.test';
  const isEndpoint = key === 'command' || key === 'url';
  const disputed = VALUES.filter((value) => !isEndpoint || value !== '').filter((value) => {
    const field = `${key.replace('.', ':\n      ')}: ${value}`;
    const text = `mcp_servers:\n  a:\n    ${field}\n    ${isEndpoint ? '' : endpoint}\n`;
    // An editor marks a word that the reader takes only with a warning.
    const isDoubted = 'otherwise' in CONFIG_KEYS[key] && parseConfig(text).problems.length > 0;
    return editorAccepts(text) !== (readerAccepts(text) && !isDoubted);
  });
  expect(disputed).toEqual([]);
});

test.each([
  ['an empty file', '', true],
  ["Hermes's own keys", 'model: {default: x}\nagent: {max_turns: 9}\nmcp_servers:\n', true],
  ['a merged entry', 'base: &base {command: run}\nmcp_servers:\n  a: {<<: *base, timeout: 5}\n', true],
  ['an entry with nothing to run', 'mcp_servers:\n  a: {timeout: 5}\n', false],
  ['an entry that is only text', 'mcp_servers:\n  a: npx server\n', false],
  ['a list of servers', 'mcp_servers:\n  - command: run\n', false],
  ['a group given as a list', 'mcp_servers:\n  a: {command: run, tools: [x]}\n', false],
])('the schema and the reader agree on %s', (_name, text, isValid) => {
  expect([editorAccepts(text), readerAccepts(text)]).toEqual([isValid, isValid]);
});

test('the schema marks a misspelt key, of which the reader warns', () => {
  const text = 'mcp_servers:\n  a: {command: run, timout: 5}\n';
  expect(editorAccepts(text)).toBe(false);
  expect(parseConfig(text).problems).toMatchObject([{ severity: 'warning', key: 'timout' }]);
});
