import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ConfigStore } from '#core/config/store';
import { configSources, folderWith } from '../../support/config-folder';
import { FakeClock } from '../../support/fake-clock';

const running = (command) => `mcp_servers: {a: {command: "${command}"}}`;
const commandOf = (loaded) => loaded.entries.get('a')?.config.command;
const PATIENT = { timeout: 30_000 };

async function open(path) {
  const clock = new FakeClock();
  const store = await ConfigStore.open({ path, origin: 'settings' }, configSources(), clock);
  onTestFinished(() => store.close());
  const seen = [];
  store.onChange((loaded) => seen.push(commandOf(loaded)));
  const noticed = () => vi.waitFor(() => expect(clock.timers.size).toBe(1), PATIENT);
  return {
    store,
    clock,
    seen,
    noticed,
    /** Starts watching, and waits out the reading that this causes. */
    async watch() {
      store.watch();
      await clock.advance(550);
      await store.reload();
    },
    becomes: (command) =>
      vi.waitFor(async () => {
        await clock.advance(550);
        expect(commandOf(store.current)).toBe(command);
      }, PATIENT),
  };
}

test('a save by rename is followed, time after time, and so is .env', async () => {
  const folder = folderWith({ 'config.yaml': running('one') });
  const { watch, becomes } = await open(join(folder, 'config.yaml'));
  await watch();
  for (const command of ['two', '${A}']) {
    writeFileSync(join(folder, 'draft'), running(command));
    renameSync(join(folder, 'draft'), join(folder, 'config.yaml'));
    await becomes(command);
  }
  writeFileSync(join(folder, '.env'), 'A=three');
  await becomes('three');
});

test('a symlink is followed to its target, and to a new one', async () => {
  const folder = folderWith({ 'x/config.yaml': running('one'), 'y/config.yaml': running('three') });
  const link = join(folder, 'config.yaml');
  symlinkSync('x/config.yaml', link);
  const { watch, becomes } = await open(link);
  await watch();
  writeFileSync(join(folder, 'x/config.yaml'), running('two'));
  await becomes('two');
  rmSync(link);
  symlinkSync('y/config.yaml', link);
  await becomes('three');
});

test('a file is found when its folder is made later', async () => {
  const folder = join(folderWith(), 'not/yet');
  const { watch, becomes } = await open(join(folder, 'config.yaml'));
  await watch();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.yaml'), running('one'));
  await becomes('one');
});

test.each([
  ['deletes', (path) => rmSync(path)],
  ['truncates', (path) => writeFileSync(path, '')],
])('a slow save that first %s the file stops no server, but a lasting loss does', async (_how, empty) => {
  const path = join(folderWith({ 'config.yaml': running('one') }), 'config.yaml');
  const { watch, becomes, noticed, clock, seen } = await open(path);
  await watch();
  empty(path);
  await noticed();
  await clock.advance(550);
  await noticed();
  writeFileSync(path, running('two'));
  await becomes('two');
  expect(seen).toEqual(['two']);
  empty(path);
  await becomes(undefined);
});

test('the last good config stays while the file does not parse', async () => {
  const path = join(folderWith({ 'config.yaml': running('one') }), 'config.yaml');
  const { store } = await open(path);
  writeFileSync(path, 'mcp_servers: [');
  expect(await store.reload()).toMatchObject({ parses: false, problems: [{ severity: 'error' }] });
  expect(commandOf(store.current)).toBe('one');
  writeFileSync(path, running('one'));
  expect(await store.reload()).toMatchObject({ parses: true, problems: [] });
});

test('a new comment changes only the version, and a new order changes the entries', async () => {
  const path = join(
    folderWith({ 'config.yaml': 'mcp_servers: {a: {command: x}, b: {command: x}}' }),
    'config.yaml',
  );
  const { store, seen } = await open(path);
  const first = store.current;
  await store.reload();
  expect(seen).toHaveLength(0);
  writeFileSync(path, 'mcp_servers: {a: {command: x}, b: {command: x}} # note');
  const commented = await store.reload();
  expect(commented.version).not.toBe(first.version);
  expect(commented).toEqual({ ...first, version: commented.version, outlines: commented.outlines });
  expect(commented.entries.get('a')).toBe(first.entries.get('a'));
  writeFileSync(path, 'mcp_servers: {b: {command: x}, a: {command: x}}');
  expect([...(await store.reload()).entries.keys()]).toEqual(['b', 'a']);
  expect(seen).toHaveLength(2);
});

test('a switch outlasts a reload asked for with it, and moves the watch', async () => {
  const folder = folderWith({ 'x.yaml': running('one'), 'y.yaml': running('two') });
  const { store, watch, becomes, clock } = await open(join(folder, 'x.yaml'));
  await watch();
  await Promise.all([store.switchTo({ path: join(folder, 'y.yaml'), origin: 'settings' }), store.reload()]);
  await clock.advance(550);
  expect(commandOf(await store.reload())).toBe('two');
  writeFileSync(join(folder, 'y.yaml'), running('three'));
  await becomes('three');
});
