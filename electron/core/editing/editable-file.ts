import { readFile, rm } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { problemOf } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import { unlessMissing } from '#core/storage/file-errors';
import { isReserved } from '#core/storage/reserved';
import { writeAtomically } from '#core/storage/write';

/** Something that takes no lock, such as a text editor, saved the file while it was being edited. */
export class ChangedMeanwhile extends TalariaError {
  constructor() {
    super('conflict', say('editing:changedMeanwhile'));
  }
}

async function readText(path: string, maxBytes?: number): Promise<string | null> {
  try {
    return await readTextFile(path, maxBytes);
  } catch (error) {
    throw new TalariaError('failed', problemOf(error));
  }
}

/** `text` in the encoding of `old`, with its BOM if it had one. */
function encodeLike(old: Uint8Array | null, text: string): Buffer {
  const encoding = old && getBOMEncoding(old);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** A text file as it was at one moment. `text` has no BOM, and is empty if the file is missing. */
export class EditableFile {
  private constructor(
    readonly path: string,
    readonly text: string,
    readonly exists: boolean,
    private readonly maxBytes?: number,
  ) {}

  static async read(path: string, maxBytes?: number): Promise<EditableFile> {
    const text = await readText(path, maxBytes);
    return new EditableFile(path, text ?? '', text !== null, maxBytes);
  }

  async replace(text: string, mode?: number): Promise<void> {
    if (isReserved(this.path)) await rm(this.path, { recursive: true });
    const bytes = encodeLike(await unlessMissing(readFile(this.path)), text);
    await writeAtomically(this.path, bytes, {
      mode,
      confirm: async () => {
        if (((await readText(this.path, this.maxBytes)) ?? '') !== this.text) throw new ChangedMeanwhile();
      },
    });
  }
}
