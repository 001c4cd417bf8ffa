import { setTimeout as sleep } from 'node:timers/promises';
import { noticesOf } from '#core/storage/notices';
import { talariaHome } from '#node/host/home';
import { connectToHost, otherConfigError, type HostConnection } from '#node/sockets/control-socket';
import type { HostClient } from '#shared/contract/client';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Common } from './command';
import { warn } from './output';

/** The host that a command talks to. */
export interface CommandHost {
  client: HostClient;
  /** This host was built for the command, and has connected nothing yet. */
  temporary: boolean;
}

const SUCCESSOR = { tries: 100, everyMs: 100 };

/** A windowless host whose files were replaced can no longer load all its code, so it makes way for the new version. */
async function connectToCurrentHost(home: string): Promise<HostConnection | null> {
  const connection = await connectToHost(home);
  if (!connection) return null;
  const { host, isOutdated } = await connection.client.call('host.identify', {});
  if (!isOutdated || host.desktop) return connection;
  // It may hang up before it has answered.
  await connection.client.call('host.handOver', { toUpgrade: true }).catch(() => undefined);
  await connection.closed;
  for (let tries = 0; tries < SUCCESSOR.tries; tries++) {
    const successor = await connectToHost(home);
    if (successor) return successor;
    await sleep(SUCCESSOR.everyMs);
  }
  return null;
}

async function findHost(options: Common): Promise<HostConnection | TalariaError> {
  const connection = await connectToCurrentHost(talariaHome(process.env));
  if (!connection) return new TalariaError('unavailable', say('errors:notRunning'));
  const error = await otherConfigError(connection.client, options.config);
  if (error) connection.close();
  return error ?? connection;
}

function warnOfStoredFiles(): void {
  for (const { message } of noticesOf(talariaHome(process.env))) warn(message);
}

async function using<Result>(
  { client, close }: HostConnection,
  work: (host: CommandHost) => Promise<Result>,
): Promise<Result> {
  try {
    return await work({ client, temporary: false });
  } finally {
    close();
    warnOfStoredFiles();
  }
}

/** For the commands that only make sense against a running host. */
export async function withRunningHost<Result>(
  options: Common,
  work: (host: CommandHost) => Promise<Result>,
): Promise<Result> {
  const found = await findHost(options);
  if (found instanceof TalariaError) throw found;
  return using(found, work);
}

/** Uses the running host if it has this config, and otherwise a host that ends with the command. */
export async function withHost<Result>(
  options: Common,
  work: (host: CommandHost) => Promise<Result>,
): Promise<Result> {
  const found = await findHost(options);
  if (!(found instanceof TalariaError)) return using(found, work);
  const { createLocalHost } = await import('#node/host/local-host');
  const local = await createLocalHost(
    talariaHome(process.env),
    process.env,
    { mode: 'command', configFlag: options.config },
    {},
  );
  try {
    local.core.start();
    return await work({ client: local.client(), temporary: true });
  } finally {
    await local.stop();
    warnOfStoredFiles();
  }
}

/** Changes agents or trust. Every config shares those, so a host that runs another config is told to read them again. */
export function changeHome<Result>(
  options: Common,
  reread: 'agents.list' | 'projects.list',
  change: (client: HostClient) => Promise<Result>,
): Promise<Result> {
  return withHost(options, async ({ client, temporary }) => {
    const result = await change(client);
    if (temporary) await withRunningHost({}, (running) => running.client.call(reread, {})).catch(() => []);
    return result;
  });
}
