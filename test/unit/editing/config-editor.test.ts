import { writeFileSync } from 'node:fs';
import {
  chmod,
  chown,
  lstat,
  mkdtemp,
  readdir,
  readFile,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { ConfigEditor } from '#core/editing/config-editor';
import { parseConfig } from '#core/config/parse';
import { FakeClock } from '../../support/fake-clock';

const ORIGINAL = `# 我的配置
mcp_servers:
  a:
    command: one
    timeout: 30
    env: {A: a, B: b}
  b: {command: two, timeout: 40}
`;

let home, path, backupsFolder, editor;
const open = (at = path, clock = new FakeClock()) => new ConfigEditor({ path: at, backupsFolder, clock });
const onDisk = () => readFile(path, 'utf8');
const byHand = async (from, to) => writeFile(path, (await onDisk()).replace(from, to));
const set = (key, value, base) => {
  const [server, ...rest] = key.split('.');
  return { base, operations: [{ op: 'set', server, path: rest, value }] };
};
const add = (server, entry = { command: 'run' }) => ({ operations: [{ op: 'add', server, entry }] });
const conflictAt = (key) => ({ code: 'conflict', phrase: { values: { key } } });
const backupFiles = async () =>
  (await readdir(backupsFolder, { recursive: true }))
    .filter((name) => name.includes('.'))
    .map((name) => join(backupsFolder, name));

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'talaria-editor-'));
  path = join(home, 'config.yaml');
  backupsFolder = join(home, 'backups');
  await writeFile(path, ORIGINAL);
  editor = open();
});
afterEach(() => rm(home, { recursive: true }));

describe('writing', () => {
  test('mode, owner and a symlink survive, and nothing is left beside the file', async () => {
    await chmod(path, 0o664);
    if (process.getuid() === 0) await chown(path, 1234, 1234);
    const { mode, uid, gid } = await stat(path);
    const link = join(home, 'link.yaml');
    await symlink('config.yaml', link);
    await open(link).apply(set('a.timeout', 9));
    expect(await onDisk()).toBe(ORIGINAL.replace('30', '9'));
    expect(await stat(path)).toMatchObject({ mode, uid, gid });
    expect((await lstat(link)).isSymbolicLink()).toBe(true);
    expect((await readdir(home)).sort()).toEqual(['backups', 'config.yaml', 'link.yaml']);
  });

  test('a link to a file that is not there yet stays a link', async () => {
    const link = join(home, 'link.yaml');
    await symlink('dotfiles/new.yaml', link);
    await open(link).apply(add('c'));
    expect(await readFile(join(home, 'dotfiles/new.yaml'), 'utf8')).toContain('command: run');
  });

  test.each([
    ['UTF-8 with a BOM', (text) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('%s stays so', async (_name, encode) => {
    await writeFile(path, encode(ORIGINAL));
    await editor.apply(set('a.timeout', 9));
    expect(await readFile(path)).toEqual(encode(ORIGINAL.replace('30', '9')));
  });

  test('a preview and an edit that changes nothing write nothing', async () => {
    expect(await editor.preview(set('a.timeout', 9))).toEqual({
      before: ORIGINAL,
      after: ORIGINAL.replace('30', '9'),
    });
    expect(await editor.apply(set('a.timeout', 30))).toMatchObject({ changed: false });
    expect(await readdir(home)).toEqual(['config.yaml']);
    expect(await onDisk()).toBe(ORIGINAL);
  });

  test.each([
    ['is read-only', () => chmod(path, 0o444), 'is read-only'],
    ['does not parse', () => byHand('    timeout', '\ttimeout'), 'does not parse'],
    ['is not UTF-8', () => writeFile(path, Buffer.from([0x23, 0xce, 0xd2, 0x0a])), 'UTF-8'],
    ['cannot be backed up', () => writeFile(backupsFolder, ''), 'could not be read'],
  ])('a file that %s gives a clear message and stays as it was', async (_name, spoil, message) => {
    await spoil();
    const before = await readFile(path);
    await expect(editor.apply(add('c'))).rejects.toThrow(message);
    expect(await readFile(path)).toEqual(before);
  });
});

describe('validation', () => {
  test('an invalid value is refused with its key, and never written', async () => {
    await expect(editor.apply(set('a.timeout', 'soon'))).rejects.toMatchObject({
      code: 'invalid',
      message: expect.stringContaining('a.timeout'),
      problems: [{ server: 'a', key: 'timeout' }],
    });
    expect(await onDisk()).toBe(ORIGINAL);
  });

  test('an error that was there blocks nothing but another bad value for that key', async () => {
    await byHand('40', 'soon');
    await expect(editor.apply(set('b.timeout', 'later'))).rejects.toMatchObject({ code: 'invalid' });
    await editor.apply(set('b.enabled', false));
    await editor.apply({ operations: [{ op: 'rename', server: 'b', to: 'c' }] });
    expect(await onDisk()).toContain('c: {command: two, timeout: soon, enabled: false}');
  });

  test('the Config page can mend a file that does not parse, but not break one', async () => {
    const broken = ORIGINAL.replace('40}', '40');
    await writeFile(path, broken);
    const { version } = await editor.replaceText({ base: (await editor.read()).version, text: ORIGINAL });
    await expect(editor.replaceText({ base: version, text: broken })).rejects.toMatchObject({
      code: 'invalid',
    });
    expect(await onDisk()).toBe(ORIGINAL);
  });
});

describe('a file that changed meanwhile', () => {
  test('keeps a hand edit that the form did not touch', async () => {
    const { version } = await editor.read();
    await byHand('A: a', 'A: hand, C: c');
    await editor.apply(set('a.env', { A: 'a', B: 'form' }, version));
    expect(await onDisk()).toBe(ORIGINAL.replace('A: a, B: b', 'A: hand, C: c, B: form'));
  });

  test.each([
    ['the same key', ['30', '31'], { op: 'set', server: 'a', path: ['timeout'], value: 9 }, 'a.timeout'],
    [
      'a server since removed',
      [/ {2}b:.*\n/, ''],
      { op: 'set', server: 'b', path: ['cwd'], value: '/' },
      'b',
    ],
    ['removing a server since edited', ['40', '41'], { op: 'remove', server: 'b' }, 'b'],
    ['a name since taken', ['  b:', '  c:'], { op: 'add', server: 'c', entry: { command: 'x' } }, 'c'],
  ])('is a conflict for %s', async (_name, [from, to], operation, key) => {
    const { version: base } = await editor.read();
    await byHand(from, to);
    await expect(editor.apply({ base, operations: [operation] })).rejects.toMatchObject(conflictAt(key));
    expect(await onDisk()).toBe(ORIGINAL.replace(from, to));
  });

  test('is a conflict when the base is unknown', async () => {
    await expect(editor.apply(set('a.timeout', 9, 'long-gone'))).rejects.toMatchObject({ code: 'conflict' });
  });

  test('keeps a save that lands between the read and the write', async () => {
    const clock = new FakeClock();
    // The editor asks the time for its backup, after reading and before writing.
    clock.now = () => (writeFileSync(path, ORIGINAL.replace('40', '41')), 0);
    await open(path, clock).apply(set('a.timeout', 9));
    expect(await onDisk()).toBe(ORIGINAL.replace('40', '41').replace('30', '9'));
    expect(await editor.versions()).toHaveLength(1);
  });

  test('merges the Config page with it, on one line too, and keeps CRLF', async () => {
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    await writeFile(path, crlf(ORIGINAL));
    const { version: base } = await editor.read();
    await byHand('two', 'deux');
    await editor.replaceText({ base, text: ORIGINAL.replace('40', '41') });
    expect(await onDisk()).toBe(crlf(ORIGINAL.replace('two', 'deux').replace('40', '41')));
    await expect(editor.replaceText({ base, text: ORIGINAL.replace('40', '42') })).rejects.toMatchObject(
      conflictAt('b.timeout'),
    );
  });
});

describe('undo', () => {
  test('walks back edit by edit, and later hand edits survive', async () => {
    await editor.apply(set('a.timeout', 9));
    await editor.apply(add('c'));
    await byHand('one', 'uno');
    await byHand(/$/, '  d:\n    command: mine\n');
    expect((await open().undo()).undone.keys).toEqual(['c']);
    expect((await open().undo()).undone.keys).toEqual(['a.timeout']);
    expect(await onDisk()).toBe(`${ORIGINAL.replace('one', 'uno')}  d:\n    command: mine\n`);
    await expect(editor.undo()).rejects.toThrow('nothing to undo');
  });

  test.each([
    ['the value', set('a.timeout', 9), ['timeout: 9', 'timeout: 10'], 'a.timeout'],
    ['a comment in the added server', add('c'), ['run', 'run # keep'], 'c'],
    ['the added server', add('c'), [/$/, '    timeout: 5\n'], 'c'],
  ])('is a conflict when %s was edited since', async (_name, edit, [from, to], key) => {
    await editor.apply(edit);
    await byHand(from, to);
    const before = await onDisk();
    await expect(editor.undo()).rejects.toMatchObject(conflictAt(key));
    expect(await onDisk()).toBe(before);
  });

  test.each([
    ['the first server', '', add('c'), '  d:\n    command: mine\n', 'mcp_servers:\n'],
    [
      'a new section',
      'mcp_servers:\n  a:\n    command: x\n',
      set('a.tools.exclude', ['t']),
      '      prompts: no\n',
      '    tools:\n',
    ],
  ])(
    'of %s keeps the heading that a hand edit now needs',
    async (_name, original, edit, appended, heading) => {
      await writeFile(path, original);
      await editor.apply(edit);
      await byHand(/$/, appended);
      await editor.undo();
      expect(await onDisk()).toBe(original + heading + appended);
    },
  );

  test('removes a file that the edit created', async () => {
    await rm(path);
    await editor.apply(add('c'));
    expect((await stat(path)).mode & 0o777).toBe(0o600);
    await editor.undo();
    expect(await readdir(home)).toEqual(['backups']);
  });

  test('belongs to one config file', async () => {
    await editor.apply(add('c'));
    await expect(open(join(home, 'other.yaml')).undo()).rejects.toThrow('nothing to undo');
  });
});

describe('backups', () => {
  test('are private and bounded', async () => {
    await Promise.all(Array.from({ length: 55 }, (_, turn) => editor.apply(set('a.timeout', 100 + turn))));
    const versions = await editor.versions();
    expect(versions).toHaveLength(50);
    expect(await editor.readVersion(versions[0].id)).toBe(ORIGINAL.replace('30', '153'));
    await expect(editor.readVersion(1)).rejects.toMatchObject({ code: 'not-found' });
    const modes = await Promise.all(
      (await backupFiles()).map(async (file) => (await stat(file)).mode & 0o777),
    );
    expect(modes).toEqual(Array(101).fill(0o600));
  });

  test('can be restored over a broken file, which can be undone', async () => {
    await editor.apply(add('c'));
    await writeFile(path, '{');
    await editor.restore(1);
    expect(await onDisk()).toBe(ORIGINAL);
    await editor.undo();
    expect(await onDisk()).toBe('{');
  });

  test('outlive a damaged index, and one from a newer release is left alone', async () => {
    await editor.apply(add('c'));
    const index = (await backupFiles()).find((file) => file.endsWith('index.json'));
    await writeFile(index, '{"ver');
    await editor.apply(add('d'));
    expect(await editor.readVersion(1)).toBe(ORIGINAL);
    await writeFile(index, '{"version": 2}');
    await expect(editor.apply(add('e'))).rejects.toThrow('newer Talaria');
  });

  test('are purged of a secret however it was quoted, and still read', async () => {
    const secret = "hunter2's\\key";
    await byHand(
      'A: a, B: b}',
      `A: ${JSON.stringify(secret)}, B: 'x ${secret.replace("'", "''")}'} # ${secret}`,
    );
    await editor.apply(set('a.timeout', 9));
    expect(await editor.purge([[secret, '${KEY}']])).toBe(1);
    for (const file of await backupFiles()) expect(await readFile(file, 'utf8')).not.toContain('hunter2');
    expect(parseConfig(await editor.readVersion(1)).entries.get('a').written.env).toEqual({
      A: '${KEY}',
      B: 'x ${KEY}',
    });
  });

  test('undo never writes the mark of a purged secret into the file', async () => {
    await byHand('A: a', 'A: hunter2-key');
    await editor.apply(set('a.timeout', 9));
    await editor.apply(set('a.env.A', '${KEY}'));
    await editor.purge([['hunter2-key', '[REDACTED]']]);
    await editor.undo();
    expect(await onDisk()).toBe(ORIGINAL.replace('A: a', 'A: "${KEY}"'));
  });
});
