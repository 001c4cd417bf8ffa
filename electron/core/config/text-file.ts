import { readFile, stat } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { messageOf, systemCodeOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { isReserved, STICKY } from '#core/storage/reserved';
import { UnreadableError } from './problems';

/** The text of a settings file, or `null` if there is none. Throws `UnreadableError`. */
export async function readTextFile(
  path: string,
  maxBytes: number = LIMITS.configBytes,
): Promise<string | null> {
  try {
    const stats = await stat(path);
    if (stats.mode & STICKY && isReserved(path)) return null;
    if (!stats.isFile()) throw new UnreadableError(1, say('config:file.notAFile', { path }));
    if (stats.size > maxBytes) throw tooLarge(maxBytes);
    const bytes = await readFile(path);
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    const code = systemCodeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return null;
    throw new UnreadableError(
      1,
      code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
        ? say('config:file.encoding', { path })
        : say('config:file.unreadable', { path, reason: code ?? messageOf(error) }),
    );
  }
}

export function tooLarge(maxBytes: number): UnreadableError {
  return new UnreadableError(1, say('config:file.tooLarge', { limit: maxBytes / 2 ** 20 }));
}
