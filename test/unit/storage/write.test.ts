import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeAtomically } from '#core/storage/write';

// Only Windows refuses a rename while another program has the file open.
vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, rename: vi.fn(real.rename) };
});
const refusal = (code) => Object.assign(new Error(code), { code });

test('a rename that a scanner holds up is tried again, and the file is checked before each try', async () => {
  const path = join(mkdtempSync(join(tmpdir(), 'w-')), 'config.yaml');
  const confirm = vi.fn(async () => {});
  rename.mockRejectedValueOnce(refusal('EPERM')).mockRejectedValueOnce(refusal('EBUSY'));
  await writeAtomically(path, 'new', { confirm });
  expect([readFileSync(path, 'utf8'), confirm.mock.calls.length]).toEqual(['new', 3]);
});

test('any other refusal is final, and leaves nothing behind', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'w-'));
  rename.mockRejectedValueOnce(refusal('EROFS'));
  await expect(writeAtomically(join(folder, 'config.yaml'), 'new')).rejects.toThrow('EROFS');
  expect(readdirSync(folder)).toEqual([]);
});
