import type { ServerConfig } from '#shared/config';
import type { JsonObject } from '#shared/json';
import type { LifespanView } from '#shared/lifespan';
import { say } from '#shared/message';
import type { MalwareVerdict, ServerStatus } from '#shared/server';
import type { Attachment, Call } from '#core/calls/call';
import { CallQueue } from '#core/calls/queue';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Answer, Connection, Credentials, Learned } from '#core/connections/connection';
import type { Payload } from '#core/base/payload';
import type { Answerer, AskableAgent } from '#core/questions/question';
import { attempt, type AttemptServices, type Established } from './attempt';
import { Lifespan } from './lifespan';
import { Subscriptions } from './subscriptions';
import { isAtRest, Supervisor } from './supervisor';

export interface LinkServices extends AttemptServices {
  /** `false` for a command that runs once. */
  resident: boolean;
  answerer: Answerer;
  credentials: (server: string, config: ServerConfig) => Credentials | undefined;
}

export interface LinkOwner {
  name: string;
  entry: () => ServerEntry;
  onStatus: (status: ServerStatus) => void;
  onVerdict: (verdict: MalwareVerdict) => void;
  /** `signal` aborts when this connection ends. */
  onEstablished: (established: Established, signal: AbortSignal) => void;
  onNotification: (method: string, params: Payload) => void;
  onLog: (kind: 'stderr' | 'protocol', text: string) => void;
}

/** A supervised connection to a server, and the calls that run on it or wait for it. */
export class Link {
  readonly supervisor: Supervisor;
  readonly queue: CallQueue;
  readonly subscriptions = new Subscriptions(() => this.supervisor.demand());
  private lifespan: Lifespan | undefined;
  private learned: Learned = {};

  constructor(
    private readonly services: LinkServices,
    private readonly owner: LinkOwner,
    /** The one agent that this link serves, for a server that is not shared. */
    private readonly attachment?: Attachment,
  ) {
    this.supervisor = new Supervisor({
      clock: services.clock,
      retries: services.resident,
      config: () => owner.entry().config,
      connect: (signal) => this.connect(signal),
      isBusy: () => this.queue.running.size > 0,
      onStatus: (status) => {
        owner.onStatus(status);
        this.queue.advance();
      },
    });
    this.queue = new CallQueue(
      (running) => {
        const { connection, status } = this.supervisor;
        // When no connection is coming, every waiting call is let through to hear why.
        if (!connection) return status.state !== 'connected' && isAtRest(status);
        return running === 0 || owner.entry().config.supports_parallel_tool_calls;
      },
      () => this.lifespan?.callEnded(),
    );
  }

  get isUnused(): boolean {
    return this.queue.all.length === 0 && this.subscriptions.isEmpty;
  }

  get nextEnd(): LifespanView['next'] {
    return this.lifespan?.next ?? null;
  }

  /** Connects as if for the first time: the server may have been replaced by one that speaks another protocol. */
  restart(): void {
    this.learned = {};
    this.supervisor.start();
  }

  /** Applies changed limits to the running connection. */
  policyChanged(): void {
    this.supervisor.policyChanged();
    this.lifespan?.schedule();
    this.queue.advance();
  }

  /** Stops a connection that nobody is using, until a call needs it. */
  restIfUnused(): void {
    if (this.isUnused && this.supervisor.connection) void this.supervisor.stop({ state: 'idle' });
  }

  capabilitiesFor(agent: AskableAgent | null): JsonObject {
    return this.services.answerer.capabilities(this.owner.entry().config, agent);
  }

  /** Gets a server's request answered. The calls that may be waiting for it are given the time. */
  ask(
    calls: Call[],
    agent: AskableAgent | null,
    method: string,
    params: Payload,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { name, entry } = this.owner;
    const answering = this.services.answerer.answer({
      server: name,
      policy: entry().config,
      method,
      params,
      agent,
      signal,
    });
    // No user is asked for roots and no limit of its own applies, so the call's clock has to bound it.
    if (method === 'roots/list') return answering;
    const isForUser = method === 'elicitation/create';
    return calls.reduce(
      (answer, { deadline }) => (isForUser ? deadline.pausedFor(answer) : deadline.stretchedFor(answer)),
      answering,
    );
  }

  /** Takes a request that the server sent, which on stdio does not say what call it belongs to. */
  requested(
    method: string,
    params: Payload,
    signal: AbortSignal,
    calls = [...this.queue.running],
  ): Promise<Answer> {
    // Asked over a shared connection, one agent's roots would become every agent's.
    const isShared = !this.attachment && method === 'roots/list';
    const agent = isShared ? null : (soleCallOf(calls)?.options.agent ?? this.attachment?.agent ?? null);
    return this.ask(calls, agent, method, params, signal);
  }

  /** A log message goes to the call that caused it, when that is certain. */
  notified(method: string, params: Payload, calls: Iterable<Call> = this.queue.running): void {
    const toCall =
      method === 'notifications/message' ? soleCallOf([...calls])?.options.onNotification : undefined;
    (toCall ?? this.owner.onNotification)(method, params);
  }

  private async connect(signal: AbortSignal): Promise<Connection> {
    const { owner, attachment, services } = this;
    const entry = inFolder(owner.entry(), attachment?.cwd ?? null);
    const established = await attempt(services, {
      entry,
      capabilities: this.capabilitiesFor(attachment?.agent ?? null),
      credentials: services.credentials(owner.name, entry.config),
      learned: this.learned,
      listener: {
        onNotification: (method, params) => this.notified(method, params),
        onRequest: (method, params, withdrawn) => this.requested(method, params, withdrawn),
      },
      onStep: () => undefined,
      onVerdict: owner.onVerdict,
      onLog: owner.onLog,
      signal,
    });
    if (!signal.aborted) {
      const {
        serverName: name,
        serverVersion: version,
        transport,
        protocolVersion: protocol,
      } = established.connection.view;
      owner.onLog('protocol', say('calls:handshake', { name, version, transport, protocol }).message);
      owner.onEstablished(established, signal);
      this.subscriptions.connected(established.connection, signal);
      this.watchLifespan(signal);
    }
    return established.connection;
  }

  private watchLifespan(signal: AbortSignal): void {
    const policy = (): ServerConfig => this.owner.entry().config;
    this.lifespan = new Lifespan({
      clock: this.services.clock,
      policy,
      isRunningCalls: () => this.queue.running.size > 0,
      isWatched: () => !this.subscriptions.isEmpty,
      onIdle: () => this.restIfUnused(),
      onAged: () => {
        if (policy().lazy) this.restIfUnused();
        if (this.supervisor.status.state !== 'idle') this.supervisor.start();
      },
    });
    signal.addEventListener('abort', () => {
      this.lifespan?.stop();
      this.lifespan = undefined;
    });
  }
}

/** The newest of `calls` if one caller made them all. Between callers, Talaria never guesses. */
function soleCallOf(calls: Call[]): Call | undefined {
  const newest = calls.at(-1);
  return calls.every(({ caller }) => caller === newest?.caller) ? newest : undefined;
}

function inFolder(entry: ServerEntry, cwd: string | null): ServerEntry {
  const { config } = entry;
  return config.transport === 'stdio' ? { ...entry, config: { ...config, cwd: config.cwd ?? cwd } } : entry;
}
