import { realpath } from 'node:fs/promises';
import type { HostClient } from '#shared/contract/client';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';

const real = (path: string): Promise<string> => realpath(path).catch(() => path);

/** The error for a `--config` that is not the file of the running host, if it is not. */
export async function otherConfigError(
  client: HostClient,
  asked: string | undefined,
): Promise<TalariaError | null> {
  if (asked === undefined) return null;
  const { configPath: running } = await client.call('host.identify', {});
  if ((await real(running)) === (await real(asked))) return null;
  return new TalariaError('unavailable', say('errors:otherConfig', { running, asked }));
}
