import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { ConnectionRecords } from '#core/apps/connect/records';
import { KnownSignIns } from '#core/auth/known-sign-ins';
import { ListingFile } from '#core/catalog/listing/stored-listing';
import { Backups } from '#core/editing/backups';
import { Agents } from '#core/agents/agents';
import { LastCalls } from '#core/agents/last-calls';
import { Allowances } from '#core/malware/allowances';
import { Ledger } from '#core/sampling/ledger';
import { ModelStore } from '#core/sampling/model/model-store';
import { StoredSecrets } from '#core/secrets/stored-secrets';
import { HOME_FILES, versionOf } from '#core/storage/formats';
import { noticesOf, StorageNotices } from '#core/storage/notices';
import { SettingsStore } from '#core/storage/settings-store';
import { homeFile, StoredFile } from '#core/storage/stored-file';
import { hostEnvironment } from '#node/host/desktop-session';
import { systemClock as clock } from '#node/host/system-clock';
import { WindowSize } from '../../../electron/main/window-size';

vi.mock('electron', () => ({}));

/** A home as the first release wrote it. Never change these files: a new version gets a folder of its own. */
const SAMPLES = new URL('../../fixtures/files/home-v1', import.meta.url);
const FILES = readdirSync(SAMPLES, { recursive: true }).filter((name) => name.endsWith('.json'));

let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'home-'));
  cpSync(SAMPLES, home, { recursive: true });
});

async function loaded(store) {
  await store.load();
  return store;
}

/** How its owner reads each file, and what the sample says. */
const READERS = {
  'agents.json': [
    async () => (await loaded(new Agents(home, clock))).authenticate('talaria_sample'),
    { name: 'cursor', toolsets: ['notes'], mode: 'search', max_name_length: 50, direct: ['notes'] },
  ],
  'agent-calls.json': [
    async () => [(await loaded(new LastCalls(home, clock))).of('cursor')],
    [1767603600000],
  ],
  'allowed-advisories.json': [() => new Allowances(home).list(), [{ advisory: 'MAL-2025-1' }]],
  'connections.json': [
    () => new ConnectionRecords(home).all(),
    [{ app: 'cursor', moved: [['notes', 'notes']] }],
  ],
  'desktop-session.json': [() => hostEnvironment(home, {}), { LANG: 'de_DE.UTF-8' }],
  'model.json': [
    async () => (await loaded(new ModelStore({ home, block: () => null }))).view,
    { model: 'small', otherModels: ['large'] },
  ],
  'sampling.json': [async () => (await loaded(new Ledger(home, clock))).today('notes'), { hasSampled: true }],
  'secrets.json': [() => new StoredSecrets(null, home, clock).names(), ['NOTES_TOKEN']],
  'settings.json': [() => new SettingsStore(home).current, { port: 7500, theme: 'dark', tokenStore: 'file' }],
  'sign-ins.json': [async () => [await new KnownSignIns({ home }).note('tracker')], [false]],
  'window.json': [() => WindowSize.open(home).size, { width: 1000, height: 700 }],
  catalogs: [
    () => new ListingFile(home, '/config.yaml', 'notes', () => {}).load(),
    { pins: { seen: [{ name: 'read' }], held: [{ name: 'read' }], allowed: ['read'] } },
  ],
  backups: [() => new Backups(join(home, 'backups'), '/config.yaml').list(), [{ id: 1, undoable: true }]],
};
const readerOf = (file) => READERS[file.split(/[/\\]/)[0]];
const sentences = () => noticesOf(home).map(({ message }) => message);

test('every file of the first release is still declared', () => {
  expect(Object.keys(HOME_FILES)).toEqual(
    expect.arrayContaining(FILES.filter((file) => basename(file) === file)),
  );
});

test.each(FILES)('%s from the first release opens', async (file) => {
  const [read, expected] = readerOf(file);
  expect(await read()).toMatchObject(expected);
  expect(sentences()).toEqual([]);
});

// The desktop's variables are noted anew at each start, so there is nothing to set aside.
test.each(FILES.filter((file) => file !== 'desktop-session.json'))(
  'a damaged %s is kept, and the user is told where',
  async (file) => {
    const path = join(home, file);
    writeFileSync(path, '{"version": 1, "a');
    await readerOf(file)[0]();
    expect(readFileSync(`${path}.damaged`, 'utf8')).toBe('{"version": 1, "a');
    expect(sentences()).toEqual([expect.stringContaining(`${path}.damaged:`)]);
    expect(sentences()[0]).toContain(`${basename(file)} was damaged`);
  },
);

test.each(Object.entries(HOME_FILES))(
  'a newer release’s %s is left alone, and the user is told',
  async (file, format) => {
    const path = join(home, file);
    const newer = JSON.stringify({ version: versionOf(format) + 1 });
    writeFileSync(path, newer);
    vi.spyOn(console, 'error').mockImplementation(() => {});
    await Promise.allSettled([
      Promise.resolve().then(readerOf(file)?.[0] ?? (() => homeFile(home, file, z.object({})).read())),
    ]);
    expect(readFileSync(path, 'utf8')).toBe(newer);
    expect(sentences()).toEqual([expect.stringContaining(`${path} was written by a newer Talaria`)]);
  },
);

describe('a stored file', () => {
  const open = () => homeFile(home, 'window.json', z.object({}));
  const upgrades = [({ size }) => ({ width: size }), ({ width }) => ({ widths: [width] })];
  const third = () =>
    new StoredFile(join(home, 'sizes.json'), { upgrades }, z.object({ widths: z.array(z.number()) }));

  test.each([
    { version: 1, size: 7 },
    { version: 2, width: 7 },
    { version: 3, widths: [7] },
  ])(
    'of version $version is read through the upgrades after it, and written as the newest',
    async (stored) => {
      const file = third();
      writeFileSync(file.path, JSON.stringify(stored));
      const value = file.read();
      expect(value).toEqual({ widths: [7] });
      expect(JSON.parse(readFileSync(file.path, 'utf8'))).toEqual(stored);
      await file.write(value);
      expect(JSON.parse(readFileSync(file.path, 'utf8'))).toEqual({ version: 3, widths: [7] });
    },
  );

  test.each([0, -1, 1.5, '1', undefined])('of version %s is damaged', (version) => {
    const file = third();
    writeFileSync(file.path, JSON.stringify({ version, size: 7, widths: [7] }));
    expect(file.read()).toBeUndefined();
    expect(readFileSync(`${file.path}.damaged`, 'utf8')).toContain('widths');
  });

  test('never replaces a newer release’s, whether or not it was read first', async () => {
    const file = open();
    writeFileSync(file.path, '{"version": 2}');
    await expect(file.write({})).rejects.toThrow('newer Talaria');
    expect(() => file.read()).toThrow('newer Talaria');
    await expect(file.write({})).rejects.toThrow('newer Talaria');
    expect(readFileSync(file.path, 'utf8')).toBe('{"version": 2}');
  });

  test('that is damaged twice keeps both', () => {
    const file = open();
    for (const text of ['first', 'second']) {
      writeFileSync(file.path, text);
      file.read();
    }
    const kept = ['damaged', 'damaged-2'].map((end) => readFileSync(`${file.path}.${end}`, 'utf8'));
    expect(kept).toEqual(['first', 'second']);
    expect(sentences()).toHaveLength(2);
  });
});

test('a running host’s notice lasts as long as the old file does', async () => {
  writeFileSync(join(home, 'agents.json.damaged'), '');
  const notices = new StorageNotices(home);
  notices.watch();
  onTestFinished(() => notices.close());
  expect(notices.view[0].message).toContain('lost its access');
  await vi.waitFor(
    () => {
      // The watch takes its first look at some later moment, so the folder has to keep changing.
      writeFileSync(join(home, 'agents.json.damaged'), '');
      rmSync(join(home, 'agents.json.damaged'));
      expect(notices.view).toEqual([]);
    },
    { timeout: 30_000, interval: 100 },
  );
});
