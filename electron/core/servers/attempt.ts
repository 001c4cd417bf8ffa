import type { Offering } from '#shared/catalog';
import { failure, FailureError, type Cause, type Failure } from '#shared/failure';
import { say } from '#shared/message';
import type { AttemptStep } from '#shared/server';
import { discover, type Discovery, type ListNote } from '#core/catalog/listing/discover';
import { sleep, type Clock } from '#core/base/clock';
import { abortsWith } from '#core/base/signal';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Connect, Connection, ConnectOptions } from '#core/connections/connection';
import { planLaunch, type LaunchRequest, type LaunchServices } from '#core/launch/plan';
import type { ListName } from '#core/protocol/methods';
import { failureIn } from '#core/connections/failures';

export interface AttemptServices extends LaunchServices {
  clock: Clock;
  connect: Connect;
  version: string;
}

export interface AttemptOptions
  extends Omit<ConnectOptions, 'config' | 'endpoint' | 'clientVersion'>, LaunchRequest {
  entry: ServerEntry;
}

export interface Established {
  connection: Connection;
  offering: Offering;
  notes: ListNote[];
  ttls: Discovery['ttls'];
  /** Lists that were too slow to wait for. */
  unread: ListName[];
  /** The version of its package, if it started from the store. */
  version?: string | null;
}

const OTHER_LISTS: ListName[] = ['resources', 'prompts'];
const OTHER_LISTS_GRACE_MS = 2000;

// What a variable that stayed literal usually leads to.
const SYMPTOMS_OF_AN_UNSET_VARIABLE = new Set<Cause>([
  'command-not-found',
  'folder-not-found',
  'exited',
  'dns',
  'tls-file',
  'unauthorized',
  'forbidden',
  'endpoint-not-found',
  'unexpected',
]);

function diagnose(symptom: Failure, { unset }: ServerEntry): Failure {
  if (unset.length === 0 || !SYMPTOMS_OF_AN_UNSET_VARIABLE.has(symptom.cause)) return symptom;
  return failure('unset-variable', { variable: unset.join(', ') }, [
    symptom.summary.message,
    ...symptom.evidence,
  ]);
}

function timedOut(seconds: number, step: AttemptStep): Failure {
  const values = { seconds, step };
  const timeout = failure('timeout', values);
  if (step !== 'launch' && step !== 'discovery') return timeout;
  return { ...timeout, summary: say(`failures:timeout.${step}`, values) };
}

/** Tools are what a server is for, so a list of resources or prompts that hangs does not hold them back. */
async function readOffering(clock: Clock, connection: Connection, signal: AbortSignal): Promise<Established> {
  const patience = abortsWith(signal);
  const reading = discover(connection, patience.signal, OTHER_LISTS).catch(() => undefined);
  const tools = await discover(connection, signal, ['tools']);
  const others = await Promise.race([
    reading,
    sleep(clock, OTHER_LISTS_GRACE_MS, patience.signal).then(() => undefined),
  ]);
  patience.abort();
  const { capabilities, serverInfo, instructions } = connection;
  return {
    connection,
    offering: {
      capabilities,
      ...(serverInfo && { serverInfo }),
      ...(instructions && { instructions }),
      tools: [],
      resources: [],
      templates: [],
      prompts: [],
      ...tools.lists,
      ...others?.lists,
    },
    notes: [...tools.notes, ...(others?.notes ?? [])],
    ttls: { ...others?.ttls, tools: tools.ttls.tools },
    unread: others ? [] : OTHER_LISTS,
  };
}

/**
 * One attempt, from the launch plan to the last page of discovery.
 * It rejects with a `FailureError`, and only once all that it started is gone.
 */
export async function attempt(services: AttemptServices, options: AttemptOptions): Promise<Established> {
  const { entry } = options;
  const { config } = entry;
  const startedAt = services.clock.elapsed();
  const givenUp = abortsWith(options.signal);
  const { signal } = givenUp;
  let step: AttemptStep = 'launch';
  let connection: Connection | undefined;

  const onStep = (next: AttemptStep): void => {
    step = next;
    options.onStep(next);
  };

  try {
    const endpoint =
      config.transport === 'stdio'
        ? await planLaunch(services, config, { ...options, onStep, signal })
        : config;
    // The plan's steps have deadlines of their own: a slow OSV or a long install must not use up the server's time.
    const cancelTimeout = services.clock.after(config.connect_timeout * 1000, () => {
      givenUp.abort(new FailureError(timedOut(config.connect_timeout, step)));
    });
    try {
      connection = await services.connect({
        ...options,
        config,
        endpoint,
        clientVersion: services.version,
        onStep,
        signal,
      });
      onStep('discovery');
      const version = endpoint.transport === 'stdio' ? endpoint.version : null;
      return { ...(await readOffering(services.clock, connection, signal)), version };
    } finally {
      cancelTimeout();
    }
  } catch (error) {
    givenUp.abort(error);
    await connection?.released;
    const cause = diagnose(failureIn(signal.reason), entry);
    throw new FailureError(options.gate.explainStart(cause, startedAt));
  }
}
