import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectToHost } from '#node/sockets/control-socket';
import { createMachine, eventually } from '../support/cli';
import { filesHolding } from '../support/files-holding';
import { openHistory } from '../support/history';
import { runHost } from '../support/host';
import { fixture } from '../support/servers';

// Some of these run a dozen commands, one after another.
vi.setConfig({ testTimeout: 180_000 });

async function logs(machine, ...args: string[]) {
  const { stdout, stderr, code } = await machine.run(['logs', '--json', ...args]);
  expect(code, stderr).toBe(0);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

async function clientOf(machine) {
  const { client, close } = await connectToHost(machine.home);
  onTestFinished(close);
  return client;
}

test('commands with no host are recorded, side by side, and `logs` reads them with no host', async () => {
  const machine = createMachine({ a: fixture(), b: fixture(), off: fixture({}, { enabled: false }) });
  await Promise.all(['a', 'a', 'b', 'b'].map((server) => machine.call(`mcp_${server}_echo`)));
  await machine.call('mcp_a_fail', { text: 'no luck' });

  const all = await logs(machine);
  expect(await logs(machine), 'reading records nothing').toEqual(all);
  expect(all.filter(({ kind }) => kind === 'call')).toHaveLength(5);
  expect(
    await logs(machine, 'a', '--kind', 'call', '--agent', 'cli', '--since', '1h', '-n', '2'),
  ).toMatchObject([
    { kind: 'call', server: 'a', tool: 'echo', agent: 'cli', ms: expect.any(Number), outcome: 'ok' },
    { tool: 'fail', outcome: 'error', error: 'no luck' },
  ]);
  expect((await machine.run(['logs', '--outcome', 'error'])).stdout).toMatch(
    /^\S+Z {2}call +a {2}fail .* no luck\n$/,
  );
  expect(await logs(machine, '--since', '2999-01-01')).toEqual([]);

  await machine.run(['history', 'clear']);
  expect(await machine.json('history')).toMatchObject({ oldest: null, problem: null });
});

test.for([
  [['--kind', 'calls'], 2, 'The kinds are call,'],
  [['--since', '5'], 2, 'Give an age'],
  [['--limit', 'many'], 2, 'whole number'],
  [['--csv', '--json'], 2, 'either'],
  [['nobody'], 1, 'nobody'],
])('`logs %j` is refused with the reason', async ([args, code, reason]) => {
  expect(await createMachine().run(['logs', ...args])).toEqual({
    code,
    stdout: '',
    stderr: expect.stringContaining(reason),
  });
});

test('`logs --follow` prints each event once, through the end of one host and the start of the next', async () => {
  const machine = createMachine({ a: fixture() });
  const host = await machine.serve();
  await machine.call('mcp_a_fail', { text: 'one' });
  const errors = [];
  const { child } = machine.start(['logs', '--json', '--follow', '--kind', 'call']);
  createInterface({ input: child.stdout }).on('line', (line) => errors.push(JSON.parse(line).error));
  await expect.poll(() => errors).toEqual(['one']);

  await machine.call('mcp_a_fail', { text: 'two' });
  await host.stop();
  await machine.call('mcp_a_fail', { text: 'three' });
  await machine.serve();
  await machine.call('mcp_a_fail', { text: 'four' });
  await expect.poll(() => errors).toEqual(['one', 'two', 'three', 'four']);
});

test('a server’s terminal escapes and line breaks stay text in `logs`', async () => {
  const machine = createMachine({ a: fixture() });
  await machine.call('mcp_a_fail', { text: '\x1b]0;title\x07\x1b[31mred\n2026-01-01 call forged' });
  const { stdout } = await machine.run(['logs', '--kind', 'call']);
  expect(stdout).toMatch(/^[ -~]+ red\n {4}2026-01-01 call forged\n$/);
});

test('a planted secret is in no file of the home, no export and no bundle', async () => {
  const secrets = { env: 'planted-in-env', header: 'planted-in-header', file: 'planted-in-dotenv' };
  const remote = createServer((request, response) =>
    response.writeHead(500).end(`rejected ${request.headers['x-api-key']}`),
  ).listen(0, '127.0.0.1');
  await once(remote, 'listening');
  onTestFinished(() => void remote.close());
  const machine = createMachine({
    local: fixture({}, { env: { API_TOKEN: secrets.env, OTHER: '${FROM_FILE}' } }),
    dying: fixture({ exitAtStart: { code: 3, stderr: 'last words password=planted-at-exit' } }),
    remote: {
      url: `http://127.0.0.1:${remote.address().port}/mcp`,
      headers: { 'X-Api-Key': secrets.header },
    },
  });
  writeFileSync(join(machine.hermesHome, '.env'), `FROM_FILE=${secrets.file}\n`);
  const host = await machine.serve();
  await (await clientOf(machine)).call('settings.update', { keepPayloads: true });

  const text = `visible ${Object.values(secrets).join(' ')} ghp_planted Bearer planted.jwt`;
  await machine.call('mcp_local_stderr', { text });
  await machine.call('mcp_local_fail', { text });
  await machine.call('mcp_local_rpc_error', { message: text });
  await machine.call('mcp_local_raw_echo', { text, nested: { password: 'planted-argument' } });
  await machine.call('mcp_local_env');
  expect((await machine.call('mcp_local_echo', { text })).content[0].text).toBe(text);
  await eventually(async () =>
    expect(await logs(machine, '--kind', 'stderr', '--search', 'visible')).toHaveLength(1),
  );
  expect(await logs(machine, '--search', 'rpc_error')).toMatchObject([
    { arguments: expect.stringContaining('visible') },
  ]);

  const bundlePath = join(machine.folder, 'bundle.json');
  await machine.run(['support-bundle', bundlePath]);
  const bundle = readFileSync(bundlePath, 'utf8');
  const exports = await Promise.all(
    [[], ['--json'], ['--csv']].map((format) => machine.run(['logs', ...format])),
  );
  for (const output of [bundle, ...exports.map(({ stdout }) => stdout)]) {
    expect(output).toContain('visible [REDACTED]');
    expect(output).not.toContain('planted');
  }
  expect(JSON.parse(bundle)).toMatchObject({
    version: 1,
    versions: { node: process.versions.node },
    config: { servers: { local: { env: { API_TOKEN: '[REDACTED]' } } } },
    servers: [{ name: 'local', status: { state: 'connected' } }, { name: 'dying' }, { name: 'remote' }],
  });
  expect(bundle).not.toContain('"arguments"');

  expect(filesHolding(machine.home, ['visible'])).toContain(join(machine.home, 'history.db-wal'));
  expect(filesHolding(machine.home, ['planted'])).toEqual([]);
  await host.stop();
  expect(filesHolding(machine.home, ['visible'])).toContain(join(machine.home, 'history.db'));
  expect(filesHolding(machine.home, ['planted'])).toEqual([]);
});

test('with a damaged database a call succeeds and is recorded', async () => {
  const machine = createMachine({ a: fixture() });
  mkdirSync(machine.home);
  writeFileSync(join(machine.home, 'history.db'), 'not a database, '.repeat(500));
  expect(await machine.call('mcp_a_echo', { text: 'hi' })).toMatchObject({ content: [{ text: 'hi' }] });
  expect(await logs(machine, '--kind', 'call')).toHaveLength(1);
  expect(readdirSync(machine.home)).toContainEqual(expect.stringMatching(/^history\.db\.damaged-\d+$/));
});

test('`logs` says so when it meets damage midway', async () => {
  const machine = createMachine({});
  mkdirSync(machine.home);
  const { log, history, path } = openHistory({ home: machine.home });
  for (let line = 0; line < 5000; line++) log('x'.repeat(200));
  await history.close();
  writeFileSync(path, readFileSync(path).fill(0xff, 200 * 4096, 210 * 4096));
  expect((await machine.run(['logs'])).stderr).toContain('The history was damaged');
});

// A mount namespace of its own gives the command a small disk, and takes it away again however the test ends.
const SMALL_DISK = ['-Urm', 'sh', '-c', 'mount -t tmpfs -o size=2m,mode=700 small "$0" && exec "$@"'];
const hasSmallDisks = spawnSync('unshare', [...SMALL_DISK, '/tmp', 'true']).status === 0;

test.runIf(hasSmallDisks)(
  'on a full disk calls go on, the state says so, and saving resumes with space',
  () => {
    const machine = createMachine({ a: fixture() });
    mkdirSync(machine.home);
    const program = join(import.meta.dirname, '../fixtures/full-disk.mjs');
    const { stdout, stderr } = spawnSync(
      'unshare',
      [...SMALL_DISK, machine.home, process.execPath, program],
      {
        env: machine.env,
        encoding: 'utf8',
        timeout: 50_000,
      },
    );
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toEqual({
      full: {
        answer: 'while full',
        problem: expect.stringContaining('The disk is full'),
        listed: ['before', 'while full'],
      },
      freed: { answer: 'after', problem: null, listed: ['before', 'while full', 'after'] },
      saved: ['before', 'after'],
    });
  },
);

test.runIf(hasSmallDisks)('the history can be cleared on a full disk', () => {
  const machine = createMachine({ a: fixture() });
  mkdirSync(machine.home);
  const program = join(import.meta.dirname, '../fixtures/clear-on-full-disk.mjs');
  const options = { env: machine.env, encoding: 'utf8', timeout: 50_000 };
  const { stdout } = spawnSync('unshare', [...SMALL_DISK, machine.home, process.execPath, program], options);
  expect(JSON.parse(stdout)).toEqual({ before: true, status: 0, stderr: '', after: false });
});

test('memory is reported for each running local server', async () => {
  const { client, reaches } = await runHost({
    alone: fixture(),
    other: fixture(),
    off: fixture({}, { enabled: false }),
  });
  await Promise.all([reaches('alone', 'connected'), reaches('other', 'connected')]);
  const sizes = await client.call('servers.memory', {});
  expect(sizes.map(({ server }) => server)).toEqual(['alone', 'other']);
  for (const { bytes } of sizes) expect(bytes).toBeGreaterThan(2 ** 20);
});
