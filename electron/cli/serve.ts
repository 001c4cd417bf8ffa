import { demoEnvironment } from '#node/demo';
import { startHost, type RunningHost } from '#node/start-host';
import type { ActivityEvent } from '#shared/activity';
import type { HostClient } from '#shared/contract/client';
import { followState } from '#shared/contract/follow-state';
import { TalariaError } from '#shared/errors';
import { failureOf } from '#shared/server';
import type { Slices, Snapshot } from '#shared/state';
import type { Common } from './command';
import { describeProblem, failureFields, print, printJson, warn } from './output';

export interface ServeOptions extends Common {
  port?: number;
  demo?: boolean;
}

type Announce = (event: object, sentence: string) => void;

function announceGateway({ gateway, host }: Pick<Slices, 'gateway' | 'host'>, announce: Announce): void {
  if (gateway.state === 'failed') warn(gateway.error.message);
  if (gateway.state !== 'listening') return;
  const { pid, home } = host;
  announce(
    { event: 'listening', url: gateway.url, pid, home },
    `Listening on ${gateway.url} (process ${pid}, home ${home})`,
  );
}

function announceSettled({ servers }: Snapshot, announce: Announce): void {
  const connected = servers.filter(({ status }) => status.state === 'connected').length;
  const failed = servers.filter(({ status }) => failureOf(status) ?? status.state === 'connecting').length;
  announce({ event: 'settled', connected, failed }, `Settled: ${connected} connected, ${failed} failed`);
}

function announceActivity(event: ActivityEvent, announce: Announce): void {
  if (event.kind !== 'state') return;
  const { server, state, failure } = event;
  const cause = failure ? `: ${failure.summary.message} ${failure.nextStep.message}` : '';
  announce({ event: 'state', server, state, ...failureFields(failure) }, `${server}: ${state}${cause}`);
}

/** Prints the host's events until `signal` aborts. */
function narrate(client: HostClient, announce: Announce, signal: AbortSignal): Promise<never> {
  let settled = false;
  let problems = new Set<string>();
  return followState(
    client,
    (snapshot, activity) => {
      const { config, host } = snapshot.slices;
      const described = new Set(config.problems.map((problem) => describeProblem(config.path, problem)));
      for (const problem of described) if (!problems.has(problem)) warn(problem);
      problems = described;
      for (const event of activity) announceActivity(event, announce);
      if (host.settled && !settled) announceSettled(snapshot, announce);
      settled = host.settled;
    },
    signal,
  );
}

async function runUntilStopped(host: RunningHost, options: ServeOptions, announce: Announce): Promise<void> {
  const client = host.client();
  const identity = await client.call('host.identify', {});
  // Without --port the host is still of use: commands and the bridge do not need the port.
  if (identity.gateway.state === 'failed' && options.port !== undefined) {
    await host.stop();
    throw new TalariaError('unavailable', identity.gateway.error);
  }
  const ending = new AbortController();
  const stop = (): void => {
    ending.abort();
    void host.stop();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  announceGateway(identity, announce);
  narrate(client, announce, ending.signal).catch(() => undefined);
  await host.stopped;
  if (!ending.signal.aborted) announce({ event: 'handed-over' }, 'The desktop app has taken over.');
}

export async function serve(options: ServeOptions): Promise<void> {
  const announce: Announce = (event, sentence) => (options.json ? printJson(event) : print(sentence));
  const demo = options.demo ? demoEnvironment(process.env) : undefined;
  try {
    const started = await startHost({ ...options, env: demo?.env ?? process.env });
    if (started.role === 'host') {
      await runUntilStopped(started.host, options, announce);
      return;
    }
    const identity = await started.client.call('host.identify', {});
    warn(`Talaria is already running for this home, as process ${identity.host.pid}.`);
    announceGateway(identity, announce);
  } finally {
    demo?.remove();
  }
}
