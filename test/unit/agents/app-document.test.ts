import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AppDocument } from '#core/apps/connect/app-document';
import { pointEntry } from '#core/apps/connect/own-entries';
import { revert } from '#core/apps/connect/revert';
import { readAt, same, toReading } from '#core/editing/yaml/reading';
import { APP_IDS } from '#shared/import';
import { APP_FILES, appOf } from '../../support/app-files';

const EXTENSIONS = { codex: 'toml', goose: 'yaml', hermes: 'yaml' };
const open = (id: string, text: string = APP_FILES[id].replace('\ufeff', '')) =>
  new AppDocument(appOf(id), `config.${EXTENSIONS[id] ?? 'json'}`, text);

function connected(document: AppDocument, moved: string[] = []) {
  const { id, shape } = document.app;
  const bridge = (name: string) =>
    shape.stdio({ command: 'C:\\Talaria\\t.exe', args: ['stdio', '--agent', id, name], env: {} });
  const endpoint = (name: string) =>
    shape.http?.(`http://127.0.0.1:7411/mcp/${name}`, { Authorization: 'Bearer talaria_x' }) ?? bridge(name);
  return document.withChanges([
    ...moved.flatMap((name) => pointEntry(document, name, endpoint(name))),
    ...pointEntry(document, 'talaria', bridge('')),
  ]);
}

const withServer = (document: AppDocument) =>
  document.withChanges([{ path: ['mine'], value: toReading({ command: 'mine' }) }]);

describe.each(APP_IDS.filter((id) => id !== 'hermes'))('%s', (id) => {
  test('connecting only inserts text', () => {
    const before = open(id);
    let rest = before.text;
    for (const character of connected(before).text)
      if (rest.startsWith(character)) rest = rest.slice(character.length);
    expect(rest).toBe('');
  });

  test.each([[[]], [['my-notes']]])(
    'a server added since is all that differs after undoing a move of %j',
    (moved) => {
      const before = open(id);
      const after = connected(before, moved);
      expect(revert(before, after, withServer(after)).text).toBe(withServer(before).text);
    },
  );

  test('a rule added to a moved entry stays in it', () => {
    const before = open(id);
    const after = connected(before, ['my-notes']);
    const withRule = (document) =>
      document.withChanges([{ path: ['my-notes', 'alwaysAllow'], value: ['echo'] }]);
    expect(same(revert(before, after, withRule(after)).reading, withRule(before).reading)).toBe(true);
  });
});

test('after the app has rewritten its whole file, the entries still come back', () => {
  const before = open('cline');
  const after = connected(before, ['my-notes']);
  const rewritten = after.withText(JSON.stringify({ first: 1, ...JSON.parse(after.text) }));
  expect(JSON.parse(revert(before, after, rewritten).text)).toEqual({ first: 1, ...JSON.parse(before.text) });
});

test('a moved entry that the user has pointed elsewhere is theirs', () => {
  const before = open('gemini');
  const after = connected(before, ['my-notes']);
  const now = after.withChanges([{ path: ['my-notes'], value: toReading({ command: 'new' }) }]);
  expect(JSON.parse(revert(before, after, now).text).mcpServers).toEqual({ 'my-notes': { command: 'new' } });
});

test.each([
  ['zed', '{\n  "a": 1 // why\n}\n', '"a": 1, // why\n  "context_servers"', '"a": 1'],
  [
    'zed',
    '{\n  "context_servers": {},\n  "a": 1\n}',
    '"context_servers": {\n    "talaria": {\n      "command"',
    '"a": 1',
  ],
  ['zed', '{"a": 1, "context_servers": null}', '"talaria"', '"a": 1'],
  ['codex', 'a = 1\r\n\r\n[tui]\r\nb = 2', 'b = 2\r\n\r\n[mcp_servers.talaria]\r\n', 'a = 1'],
  ['codex', 'a = 1\nmcp_servers = { x = { command = "x" } } # inline\n', ' } } # inline', 'a = 1'],
  ['codex', 'a = 1\nnote = """\n[mcp_servers.talaria]\n"""\n', '"""\n\n[mcp_servers.talaria]\n', 'a = 1'],
  ['goose', '# Goose\na: 1', 'a: 1\nextensions:\n  talaria:\n', 'a: 1'],
])('%s: %j takes the entry, and gives it up around a later edit', (id, text, expected, setting) => {
  const before = open(id, text);
  const after = connected(before);
  expect(after.text).toContain(expected);
  const edit = (source: string) => source.replace(setting, setting.replace('1', '2'));
  expect(revert(before, after, after.withText(edit(after.text))).text).toBe(edit(text));
});

test('a server written with dotted keys or inline can be moved', () => {
  const text =
    '[mcp_servers]\n"a b" = { command = "x", enabled = true }\nc.command = "y" # why\nc.enabled = true\n';
  const after = connected(open('codex', text), ['a b', 'c']);
  for (const name of ['a b', 'c'])
    expect([...after.entry(name).keys()].sort()).toEqual(['enabled', 'http_headers', 'url']);
});

test.each(['vscode', 'codex', 'goose'])('in %s, any name and any path arrive as they are', (id) => {
  const text = fc.oneof(
    fc.constantFrom('__proto__', 'no', '3.10', 'a.b', '"', '# x', '\\'),
    fc.string({ unit: 'grapheme', minLength: 1 }),
  );
  fc.assert(
    fc.property(text, text, (name, command) => {
      const after = open(id).withChanges([{ path: [name], value: toReading({ command }) }]);
      expect(readAt(after.entry(name), ['command'])).toBe(command);
      expect(after.withChanges([{ path: [name], value: null }]).text).toBe(open(id).text);
    }),
    { seed: 9, numRuns: 60 },
  );
});
