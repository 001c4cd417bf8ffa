import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { build } from 'vite';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';

vi.setConfig({ testTimeout: 240_000 });

let root, home, folder, path;

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'talaria-writers-'));
  await build({
    configFile: false,
    logLevel: 'silent',
    ssr: { noExternal: true },
    build: {
      ssr: 'test/fixtures/config-writer.js',
      outDir: join(root, 'program'),
      rollupOptions: { output: { format: 'cjs', entryFileNames: 'writer.cjs' } },
    },
  });
});
afterAll(() => rm(root, { recursive: true }));
beforeEach(async () => {
  home = await mkdtemp(join(root, 'home-'));
  folder = join(home, 'hermes');
  path = join(folder, 'config.yaml');
  await mkdir(folder);
});

function startWriter(args, prefix = []) {
  const [program, ...rest] = [
    ...prefix,
    process.execPath,
    join(root, 'program/writer.cjs'),
    path,
    join(home, 'backups'),
    ...args,
  ];
  const child = spawn(program, rest, {
    env: { TALARIA_HOME: home, HERMES_HOME: folder, TALARIA_OSV_URL: 'off' },
  });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[code], stderr]) => ({
    code,
    stderr,
  }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  return { child, ended };
}

const success = { code: 0, stderr: '' };
const entry = (name, cwd) => `  ${name}:  # 保留\n    command: run\n    cwd: ${cwd}\n`;
const onDisk = () => readFile(path, 'utf8');

test('20 concurrent edits of different servers all land', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `s${index}`);
  await writeFile(path, `mcp_servers:\n${names.map((name) => entry(name, '/old')).join('')}`);
  const writers = names.map((name) => startWriter(['race', name, `/${name}`]));
  await Promise.all(writers.map(({ child }) => once(child.stdout, 'data')));
  for (const { child } of writers) child.stdin.end();

  expect(await Promise.all(writers.map(({ ended }) => ended))).toEqual(names.map(() => success));
  expect(await onDisk()).toBe(`mcp_servers:\n${names.map((name) => entry(name, `/${name}`)).join('')}`);
  expect(await readdir(folder)).toEqual(['config.yaml']);
});

test('killing the writer at random moments leaves the old file or the new one', async () => {
  const at = (turn) =>
    `mcp_servers:\n${entry('a', `/turn/${turn}`)}${`# ${'padding '.repeat(500)}\n`.repeat(200)}`;
  const lock = `${path}.lock`;
  let turn = 0;
  await writeFile(path, at(turn));

  // A moment is a count of file-system events, so that kills fall inside the writes on a machine of any speed.
  for (const moment of fc.sample(fc.noBias(fc.integer({ min: 1, max: 24 })), { seed: 4, numRuns: 12 })) {
    // Ageing the dead writer's lock saves waiting for it each time. The last step below does wait.
    await utimes(lock, 0, 0).catch(() => {});
    const { child, ended } = startWriter(['count', 'a', turn + 1]);
    const acknowledged = text(child.stdout);
    let seen = 0;
    const watcher = watch(folder, () => ++seen === moment && child.kill('SIGKILL'));
    expect(await ended).toEqual({ code: null, stderr: '' });
    watcher.close();

    const last = Number((await acknowledged).trim().split('\n').at(-1) || turn);
    turn = [last, last + 1][[at(last), at(last + 1)].indexOf(await onDisk())];
    expect(turn).toBeDefined();
  }

  await mkdir(lock, { recursive: true });
  expect(await startWriter(['undo']).ended).toEqual(success);
  expect((await onDisk()) === at(turn - 1)).toBe(true);
  expect(await readdir(folder)).toEqual(['config.yaml']);
});

test('one process undoes the edit of another', async () => {
  const original = `mcp_servers:\n${entry('a', "'/old'")}`;
  await writeFile(path, original);
  expect(await startWriter(['set', 'a', '/new']).ended).toEqual(success);
  expect(await onDisk()).toBe(original.replace('old', 'new'));
  expect(await startWriter(['undo']).ended).toEqual(success);
  expect(await onDisk()).toBe(original);
});

test.skipIf(process.platform === 'win32')(
  'running out of room midway leaves the file as it was',
  async () => {
    // As UTF-16 the config is twice the size of its backups, so only its own write is cut short.
    const original = Buffer.from(
      `\ufeffmcp_servers:\n${entry('a', '/old')}# ${'x'.repeat(40_000)}\n`,
      'utf16le',
    );
    await writeFile(path, original);
    const { ended } = startWriter(['set', 'a', '/new'], ['/bin/sh', '-c', 'ulimit -f 100; exec "$@"', 'sh']);
    expect(await ended).toEqual({ code: 1, stderr: expect.stringContaining('no room on the disk') });
    expect((await readFile(path)).equals(original)).toBe(true);
    expect(await readdir(folder)).toEqual(['config.yaml']);
  },
);
