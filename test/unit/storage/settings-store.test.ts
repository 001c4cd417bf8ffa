import { mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SettingsStore } from '#core/storage/settings-store';

function homeWith(text) {
  const home = mkdtempSync(join(tmpdir(), 'settings-'));
  const path = join(home, 'settings.json');
  writeFileSync(path, text);
  return { home, path };
}

test('concurrent changes all land in a private, versioned file that keeps unknown fields', async () => {
  const { home, path } = homeWith('\ufeff{"version": 1, "port": 8000, "later": true}\r\n');
  const settings = new SettingsStore(home);
  await Promise.all([settings.update({ theme: 'dark' }), settings.update({ language: 'zh-CN' })]);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({
    version: 1,
    port: 8000,
    later: true,
    theme: 'dark',
    language: 'zh-CN',
  });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('it has settled only once the last change is on disk', async () => {
  const { home } = homeWith('{"version": 1}');
  const settings = new SettingsStore(home);
  for (const port of [8000, 8001, 8002]) void settings.update({ port });
  await settings.settled();
  expect(new SettingsStore(home).current.port).toBe(8002);
});

test('a damaged file is set aside, not lost', () => {
  const { home, path } = homeWith('{"version": 1, "por');
  expect(new SettingsStore(home).current.port).toBe(7411);
  expect(readFileSync(`${path}.damaged`, 'utf8')).toBe('{"version": 1, "por');
});

test('a file from a newer release is refused and left alone', () => {
  const { home, path } = homeWith('{"version": 2}');
  expect(() => new SettingsStore(home)).toThrow(/newer Talaria/);
  expect(readFileSync(path, 'utf8')).toBe('{"version": 2}');
});
