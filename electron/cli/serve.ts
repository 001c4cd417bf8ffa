import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Host } from '#core/host/host';
import { demoEnvironment } from '#node/host/demo';
import { startHost, type RunningHost } from '#node/host/start-host';
import { watchOwnFiles } from '#node/install/own-files';
import type { ActivityEvent } from '#shared/activity';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { failureOf } from '#shared/server';
import type { GatewayView } from '#shared/state';
import { fail, type Common } from './command';
import { describeProblem, failureFields, print, printJson, warn } from './output';

export interface ServeOptions extends Common {
  port?: number;
  listen?: string[];
  allowHost?: string[];
  demo?: boolean;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type Announce = (event: object, sentence: string) => void;

function announceGateway(
  gateway: GatewayView,
  { pid, home }: { pid: number; home: string },
  announce: Announce,
): void {
  if (gateway.state === 'failed') warn(gateway.error.message);
  if (gateway.state !== 'listening') return;
  announce(
    { event: 'listening', url: gateway.url, pid, home },
    `Listening on ${gateway.url} (process ${pid}, home ${home})`,
  );
  announceRemote(gateway, announce);
}

function announceRemote(gateway: GatewayView, announce: Announce): void {
  if (gateway.state !== 'listening' || !gateway.remote) return;
  const { urls, problems } = gateway.remote;
  const errors = problems.map(({ message }) => message);
  for (const error of errors) warn(error);
  announce({ event: 'remote', urls, errors }, `From other machines: ${urls.join(', ') || 'no address'}`);
  if (urls.length > 0) warn(say('errors:remote.notEncrypted').message);
}

function announceSettled({ fleet }: Host, announce: Announce): void {
  const statuses = fleet.all.map(({ status }) => status);
  const connected = statuses.filter(({ state }) => state === 'connected').length;
  const broken = fleet.ids.length - statuses.length;
  const failed =
    broken + statuses.filter((status) => failureOf(status) ?? status.state === 'connecting').length;
  announce({ event: 'settled', connected, failed }, `Settled: ${connected} connected, ${failed} failed`);
}

function announceActivity(event: ActivityEvent, announce: Announce): void {
  if (event.kind !== 'state') return;
  const { server, state, failure } = event;
  const cause = failure ? `: ${failure.summary.message} ${failure.nextStep.message}` : '';
  announce({ event: 'state', server, state, ...failureFields(failure) }, `${server}: ${state}${cause}`);
}

/** Prints the host's events. The state feed would do too, but would build every server's view at every change. */
function narrate(host: Host, announce: Announce): void {
  let problems = new Set<string>();
  const warnOfNewProblems = (): void => {
    const { location, problems: now } = host.config.current;
    const described = new Set([
      ...now.map((problem) => describeProblem(location.path, problem)),
      ...host.storageNotices.view.map(({ message }) => message),
    ]);
    for (const problem of described) if (!problems.has(problem)) warn(problem);
    problems = described;
  };
  warnOfNewProblems();
  for (const change of [host.fleet.reconciled, host.storageNotices.changed]) change.on(warnOfNewProblems);
  // The servers were started before the host was ready, and one may have failed already.
  for (const event of host.activity.recent.list({ kinds: ['state'], limit: Infinity }))
    announceActivity(event, announce);
  host.activity.recorded.on((event) => announceActivity(event, announce));
  if (host.startUp.isSettled) announceSettled(host, announce);
  else host.startUp.settled.on(() => announceSettled(host, announce));
}

async function runUntilStopped(host: RunningHost, options: ServeOptions, announce: Announce): Promise<void> {
  const {
    address: { view: gateway },
    services,
  } = host.core;
  // Without --port the host is still of use: commands and the bridge do not need the port.
  if (gateway.state === 'failed' && options.port !== undefined) {
    await host.stop();
    throw new TalariaError('unavailable', gateway.error);
  }
  // After an upgrade this host is a child of the old one. Their channel closes when that ends, even by SIGKILL.
  for (const event of [...STOP_SIGNALS, 'disconnect']) process.on(event, () => void host.stop());
  announceGateway(gateway, services, announce);
  host.core.address.changed.on(() => announceRemote(host.core.address.view, announce));
  narrate(host.core, announce);
  const stopWatching = watchOwnFiles(() => void host.handOver('upgrade'));
  const ending = await host.stopped;
  stopWatching();
  if (ending === 'hand-over') announce({ event: 'handed-over' }, 'The desktop app has taken over.');
  if (ending !== 'upgrade') return;
  announce({ event: 'upgraded' }, 'Talaria was upgraded. The new version takes over.');
  await runSuccessor();
}

/** Node cannot replace its own process. So this one stays as the new host's parent, and passes signals on to it. */
async function runSuccessor(): Promise<void> {
  const successor = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  for (const signal of STOP_SIGNALS) process.on(signal, () => successor.kill(signal));
  await once(successor, 'exit');
  process.exitCode = successor.exitCode ?? 1;
}

export async function serve(options: ServeOptions): Promise<void> {
  const announce: Announce = (event, sentence) => (options.json ? printJson(event) : print(sentence));
  // Agents depend on a host, whether or not anyone still reads what it prints.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners('error').on('error', () => undefined);
  const demo = options.demo ? demoEnvironment(process.env) : undefined;
  try {
    const remote = { listen: options.listen ?? [], allowHosts: options.allowHost ?? [] };
    const started = await startHost({ ...options, remote, env: demo?.env ?? process.env });
    if (started.role === 'host') {
      await runUntilStopped(started.host, options, announce);
      return;
    }
    const identity = await started.client.call('host.identify', {});
    warn(`Talaria is already running for this home, as process ${identity.host.pid}.`);
    announceGateway(identity.gateway, identity.host, announce);
    if (options.listen ?? options.allowHost) {
      warn(say('errors:remote.notApplied').message);
      fail();
    }
  } finally {
    demo?.remove();
  }
}
