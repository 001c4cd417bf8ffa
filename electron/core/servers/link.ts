import type { MalwareVerdict, ServerStatus } from '#shared/server';
import { CallQueue } from '../calls/queue';
import type { ServerEntry } from '../config/loaded-config';
import type { Answer, Connection, Learned } from '../connections/connection';
import { Payload } from '../json/payload';
import { attempt, type AttemptServices, type Established } from './attempt';
import { isAtRest, Supervisor } from './supervisor';

export interface LinkServices extends AttemptServices {
  /** `false` for a command that runs once. */
  resident: boolean;
}

export interface LinkOwner {
  entry: () => ServerEntry;
  onStatus: (status: ServerStatus) => void;
  onVerdict: (verdict: MalwareVerdict) => void;
  /** `signal` aborts when this connection ends. */
  onEstablished: (established: Established, signal: AbortSignal) => void;
  onNotification: (method: string, params: Payload) => void;
  onLog: (kind: 'stderr' | 'protocol', text: string) => void;
}

export const METHOD_NOT_FOUND: Answer = { error: Payload.of({ code: -32601, message: 'Method not found' }) };

/** A supervised connection to a server, and the calls that run on it or wait for it. */
export class Link {
  readonly supervisor: Supervisor;
  readonly queue: CallQueue;
  private learned: Learned = {};

  constructor(
    private readonly services: LinkServices,
    private readonly owner: LinkOwner,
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
    this.queue = new CallQueue((running) => {
      const { connection, status } = this.supervisor;
      // When no connection is coming, every waiting call is let through to hear why.
      if (!connection) return status.state !== 'connected' && isAtRest(status);
      return running === 0 || owner.entry().config.supports_parallel_tool_calls;
    });
  }

  /** Connects as if for the first time: the server may have been replaced by one that speaks another protocol. */
  restart(): void {
    this.learned = {};
    this.supervisor.start();
  }

  private async connect(signal: AbortSignal): Promise<Connection> {
    const { owner } = this;
    const established = await attempt(this.services, {
      entry: owner.entry(),
      capabilities: {},
      learned: this.learned,
      listener: { onNotification: owner.onNotification, onRequest: () => Promise.resolve(METHOD_NOT_FOUND) },
      onStep: () => undefined,
      onVerdict: owner.onVerdict,
      onLog: owner.onLog,
      signal,
    });
    if (!signal.aborted) owner.onEstablished(established, signal);
    return established.connection;
  }
}
