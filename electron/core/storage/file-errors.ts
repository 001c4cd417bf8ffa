import { messageOf, systemCodeOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';

export async function unlessMissing<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return null;
    throw error;
  }
}

/** Runs `work`, turning a system error into a sentence about the file at `path`. */
export async function explained<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const code = systemCodeOf(cause);
    if (cause instanceof TalariaError || code === undefined) throw cause;
    const reason = messageOf(cause);
    let message = say('editing:fileFailed', { path, reason });
    if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) message = say('editing:diskFull', { path });
    if (['EACCES', 'EPERM', 'EROFS'].includes(code)) message = say('editing:denied', { path, reason });
    throw new TalariaError('failed', message, { cause });
  }
}
