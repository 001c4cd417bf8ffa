import { expect, test } from 'vitest';
import { planImport } from '#core/apps/import/plan';
import { readSnippet } from '#core/apps/import/snippet';
import { readPlainEntry } from '#core/config/entry';

const from = (app, mcpServers) => ({ ...readSnippet(JSON.stringify({ mcpServers })), app });
const having = (entries) =>
  new Map(
    Object.entries(entries).map(([name, entry]) => {
      const { config, error } = readPlainEntry(name, entry);
      return [name, config ? { written: config, config, unset: [] } : { problem: error }];
    }),
  );

test('a server that several apps have is found once, and is on if any has it on', () => {
  const { items } = planImport(
    [
      from('cline', { old: { command: 'npx', args: ['tool'], env: { A: '1', B: '2' }, disabled: true } }),
      from('cursor', { tool: { command: 'npx', args: ['-y', 'tool'], env: { B: '2', A: '1' } } }),
    ],
    new Map(),
  );
  expect(items).toMatchObject([
    { name: 'tool', config: { enabled: true }, origins: [{ app: 'cursor' }, { app: 'cline', name: 'old' }] },
  ]);
});

test('other credentials, or a second name in one file, make another server', () => {
  const account = (token) => ({ url: 'https://x.test', headers: { Authorization: token } });
  const found = [
    from('cursor', { a: account('one'), b: account('one') }),
    from('zed', { a: account('two') }),
  ];
  expect([...planImport(found, new Map()).additions.keys()]).toEqual(['a', 'b', 'a-2']);
});

test('a name in use is never overwritten, even that of a broken entry', () => {
  const found = [
    from('cursor', { a: { command: 'one' }, 'a-2': { command: 'two' }, b: { command: 'three' } }),
  ];
  const plan = planImport(found, having({ a: { command: 'mine' }, b: {} }));
  expect([...plan.additions.keys()]).toEqual(['a-3', 'a-2', 'b-2']);
  expect(plan.items[0].outcome).toEqual({ kind: 'renamed', from: 'a' });
  expect(plan.problems.map(({ server, app }) => [server, app])).toEqual([
    ['a', 'cursor'],
    ['b', 'cursor'],
  ]);
});

test("neither a server that is already there nor Talaria's own gateway is added", () => {
  const found = [
    from('cursor', { a: { url: 'https://x.test/mcp/' }, talaria: { command: 'talaria', args: ['stdio'] } }),
  ];
  const plan = planImport(found, having({ mine: { url: 'https://x.test/mcp' } }));
  expect(plan.items).toMatchObject([{ name: 'mine', outcome: { kind: 'present' } }]);
  expect(plan.additions.size).toBe(0);
  expect(plan.problems.map(({ severity }) => severity)).toEqual(['info', 'info']);
});

test('literal secrets are listed by name, and never shown', () => {
  const found = [
    from('cursor', {
      git: {
        command: 'run',
        args: ['--token=hidden-one'],
        env: { GIT_KEY: 'hidden-two', KEY_FILE: '/etc/git.pem' },
      },
      web: { url: 'https://x.test', headers: { Authorization: 'Bearer hidden-three' } },
    }),
  ];
  const plan = planImport(found, having({}));
  expect(plan.additions.get('git').entry.env.GIT_KEY).toBe('hidden-two');
  expect(plan.items.map(({ secrets }) => secrets)).toEqual([['GIT_KEY', 'token'], ['Authorization']]);
  expect(JSON.stringify(plan.items)).not.toContain('hidden');
});
