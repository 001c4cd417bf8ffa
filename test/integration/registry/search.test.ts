import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Registry } from '#core/registry/registry';
import { IndexProcess } from '#node/registry/index-process';
import { treeOf, argumentsOf } from '../../bench/support/usage.mjs';
import { CLI, createMachine, eventually } from '../../support/cli';
import { FakeClock } from '../../support/fake-clock';
import { listed, serverJson, startMcpRegistry } from '../../support/mcp-registry';

const NOTES = serverJson('com.quill/notes', {
  title: 'Quill Notes',
  description: 'Read and write \x1b[31mnotes',
  remotes: [{ type: 'streamable-http', url: 'https://quill.example/mcp' }],
});
const OLD = listed(serverJson('io.github.abe/old-notes'), { status: 'deprecated' });
const isLinux = process.platform === 'linux';
const workersOf = (pid) => treeOf(pid).filter((each) => argumentsOf(each)[1]?.endsWith('registry-worker.js'));

async function startRegistry(servers = [NOTES, OLD], switches = {}) {
  const registry = await startMcpRegistry(servers, switches);
  onTestFinished(registry.close);
  return registry;
}

test('search waits for the first sync, and then works offline', async () => {
  const registry = await startRegistry();
  const talaria = createMachine({}, { TALARIA_REGISTRY_URL: `${registry.url}/v0.1/` });
  expect(await talaria.json('search', 'notes', '--limit', '1')).toEqual([
    {
      name: 'com.quill/notes',
      title: 'Quill Notes',
      description: 'Read and write [31mnotes',
      version: '1.0.0',
      kinds: ['npm', 'remote'],
      installed: false,
      publisher: { kind: 'domain', name: 'quill.com' },
      deprecated: false,
    },
  ]);
  await registry.close();
  expect(await talaria.run(['search', 'old', 'notes'])).toMatchObject({
    stdout: expect.stringMatching(/\nio.github.abe\/old-notes +@abe +1.0.0 +npm +\[deprecated\] A server/),
    stderr: '',
    code: 0,
  });
  expect(await talaria.json('search', 'nothing')).toEqual([]);
  expect((await talaria.run(['search', 'notes', '--limit', '0'])).code).toBe(2);
});

test('an entry is installed if the config has its package, in any version, or its address', async () => {
  const registry = await startRegistry([NOTES, OLD, serverJson('io.github.zoe/more-notes')]);
  const servers = {
    one: { url: 'https://quill.example/mcp', enabled: false },
    two: { command: 'npx', args: ['-y', 'old-notes@0.1.0'], enabled: false },
  };
  const results = await createMachine(servers, { TALARIA_REGISTRY_URL: registry.url }).json(
    'search',
    'notes',
  );
  expect(results.map(({ name, installed }) => [name, installed])).toEqual([
    [NOTES.name, true],
    ['io.github.zoe/more-notes', false],
    [OLD.server.name, true],
  ]);
});

test('search fails with nothing to search, and warns when it has only a part', async () => {
  const registry = await startRegistry([NOTES, OLD], { pageSize: 1, refuse: { status: 403 } });
  const talaria = createMachine({}, { TALARIA_REGISTRY_URL: registry.url });
  const search = () => talaria.run(['search', 'notes', '--json']);
  expect(await search()).toMatchObject({ stdout: '', stderr: expect.stringContaining('HTTP 403'), code: 1 });
  registry.refuse.after = 2;
  const { stdout, stderr, code } = await search();
  expect([JSON.parse(stdout).length, code]).toEqual([1, 0]);
  expect(stderr).toMatch(/HTTP 403.*Only the 1 server read so far/);
});

test('the variable outranks the setting, and each source has its own index', async () => {
  const [first, second] = [await startRegistry([NOTES]), await startRegistry([OLD])];
  const talaria = createMachine({}, { TALARIA_REGISTRY_URL: second.url });
  mkdirSync(talaria.home);
  writeFileSync(join(talaria.home, 'settings.json'), JSON.stringify({ version: 1, registryUrl: first.url }));
  expect(await talaria.json('search', 'notes')).toMatchObject([{ name: OLD.server.name }]);
  expect(first.requests).toEqual([]);

  talaria.env.TALARIA_REGISTRY_URL = `http://me:hunter2@${new URL(first.url).host}`;
  const { stderr, code } = await talaria.run(['search', 'notes']);
  expect([code, stderr.includes('hunter2')]).toEqual([1, false]);
  talaria.env.TALARIA_REGISTRY_URL = first.url;
  expect(await talaria.json('search', 'notes')).toMatchObject([{ name: NOTES.name }]);
});

test.runIf(isLinux)('a host fetches nothing until a search, and its index ends with it', async () => {
  const registry = await startRegistry();
  const talaria = createMachine({}, { TALARIA_REGISTRY_URL: registry.url });
  const host = await talaria.serve();
  await talaria.json('status');
  expect([registry.requests, workersOf(host.pid), existsSync(join(talaria.home, 'registry'))]).toEqual([
    [],
    [],
    false,
  ]);

  expect(await talaria.json('search', 'notes')).toHaveLength(2);
  const [worker] = workersOf(host.pid);
  expect(worker).toBeDefined();
  await host.stop('SIGKILL');
  await eventually(() => expect(argumentsOf(worker)).toEqual(['']));
});

test.runIf(isLinux)('the index’s process ends when idle, and a sync outlives its being killed', async () => {
  const registry = await startRegistry([NOTES, OLD], { pageSize: 1 });
  const { home, env } = createMachine();
  const clock = new FakeClock();
  const index = new IndexProcess(home, registry.url, env, clock, join(CLI, '../registry-worker.js'));
  onTestFinished(() => index.close());
  const { signal } = new AbortController();

  registry.override = (_, url) => (url.searchParams.has('cursor') ? undefined : false);
  const killed = index.sync(signal, () => process.kill(workersOf(process.pid)[0], 'SIGKILL'));
  await expect(killed).rejects.toThrow(/ended \(SIGKILL\)/);
  registry.override = undefined;
  expect(await index.sync(signal, () => {})).toEqual({ received: 1, skipped: 0, failure: null });

  await clock.advance(30_000);
  await eventually(() => expect(workersOf(process.pid)).toEqual([]));
  expect((await index.search('notes', 5)).hits).toHaveLength(2);
});

test('a source that changes while the host runs closes the old index', async () => {
  const asked = [];
  const settings = { registryUrl: 'http://127.0.0.1:2/a' };
  const open = async (source) => ({ search: () => asked.push(source), close: () => asked.push('closed') });
  const registry = new Registry(open, () => settings.registryUrl);
  await registry.search('notes', 1);
  settings.registryUrl = 'http://127.0.0.1:2/b/';
  await registry.search('notes', 1);
  expect(asked.sort()).toEqual(['closed', 'http://127.0.0.1:2/a', 'http://127.0.0.1:2/b']);
});
