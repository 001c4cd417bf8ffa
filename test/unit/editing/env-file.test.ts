import { mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { setEnvValues } from '#core/editing/secrets/env-file';
import { readEnvFile } from '#core/config/env-file';
import { FakeClock } from '../../support/fake-clock';

let folder, path;
const setValue = (value, name = 'KEY') => setEnvValues(path, [{ name, value }], new FakeClock());

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'talaria-env-'));
  path = join(folder, '.env');
});
afterEach(() => rm(folder, { recursive: true }));

test.each([
  ['\ufeffexport KEY = "old" # 密钥\r\nB=b\r\n', '\ufeffexport KEY = new # 密钥\r\nB=b\r\n'],
  ['KEY=old one # c\nKEY=\n', 'KEY=new # c\nKEY=new\n'],
  ['KEY=pass#word\nB=${KEY}\n', 'KEY=new\nB=${KEY}\n'],
  ['KEY="a\\\\"\nB="b"\n', 'KEY=new\nB="b"\n'],
  ['KEY= # later\n', 'KEY=new # later\n'],
  ['KEY="a\nb"\nKEY_2=b', 'KEY=new\nKEY_2=b'],
  ['# KEY=old\r\nB=b', '# KEY=old\r\nB=b\r\nKEY=new\r\n'],
  ['B="x\nKEY=inside\n"\n', 'B="x\nKEY=inside\n"\nKEY=new\n'],
])('only the value changes in %j, and the file becomes private', async (before, after) => {
  await writeFile(path, before, { mode: 0o644 });
  await setValue('new');
  expect(await readFile(path, 'utf8')).toBe(after);
  expect((await stat(path)).mode & 0o777).toBe(0o600);
});

test.each([
  ['', "''"],
  ['a #b $c $&', "'a #b $c $&'"],
  ['C:\\new', "'C:\\new'"],
  ["it's", '"it\'s"'],
  ['a\r\nb', '"a\\r\\nb"'],
  ['{"a":\n1}', '\'{"a":\n1}\''],
  ['\\\\host\\share\\', '\\\\host\\share\\'],
])('%j is written in a form that needs no escape the two readers disagree on', async (value, written) => {
  await setValue(value);
  expect(await readFile(path, 'utf8')).toBe(`KEY=${written}\n`);
  expect((await readEnvFile(path, {})).get('KEY')).toBe(value);
});

test.each([
  ['KEY', 'a${B}c', 'cannot be written'],
  ['KEY', '\'"#', 'cannot be written'],
  ['A=b\nC', 'x', 'not a variable name'],
])('refuses %j set to %j', async (name, value, message) => {
  await expect(setValue(value, name)).rejects.toThrow(message);
  expect(await readdir(folder)).toEqual([]);
});
