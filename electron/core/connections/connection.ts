import type { RemoteEndpoint, ServerConfig } from '#shared/config';
import type { Failure } from '#shared/failure';
import type { JsonObject } from '#shared/json';
import type { AttemptStep, ConnectionView } from '#shared/server';
import type { Clock } from '#core/base/clock';
import type { Payload } from '#core/base/payload';
import type { Network } from '#core/base/network';
import type { Signal } from '#core/base/signal';
import type { Answer } from '#core/protocol/codec';
import type { Era } from '#core/protocol/versions';
import type { LaunchPlan } from './launcher';
import type { Sender, Tapping } from './rpc/tap';

/** Receives what the other side sends unasked. */
export interface Listener {
  onNotification: (method: string, params: Payload) => void;
  /** Sampling, elicitation and roots. `signal` aborts when the server withdraws its request. */
  onRequest: (method: string, params: Payload, signal: AbortSignal) => Promise<Answer>;
}

export interface RequestOptions {
  /** Aborting tells the server, and rejects with the signal's reason. A request has no time limit but this. */
  signal: Signal;
  /** Asks for progress, under a token of the connection's own. */
  onProgress?: (params: Payload) => void;
  /** Is called when the request is aborted. What it returns is kept, and called if the server answers after all. */
  expectLateAnswer?: () => () => void;
  /** Takes what the server sends on this request's own HTTP stream. The rest goes to the connection's listener. */
  listener?: Listener;
  /** For a stateless server: announced with this request in place of the connection's capabilities. */
  capabilities?: JsonObject;
  /** For `tools/call` on a stateless HTTP server, whose schema may ask for arguments to be copied into headers. */
  inputSchema?: JsonObject;
  /** For the record of traffic. Talaria's own requests have none. */
  sender?: Sender;
}

/** One open connection to a server, alike for every transport and era. */
export interface Connection {
  readonly era: Era;
  readonly view: ConnectionView;
  readonly capabilities: JsonObject;
  readonly serverInfo: JsonObject | null;
  readonly instructions: string | null;
  /** Any answer resolves, errors too. No answer (a dropped connection, HTTP 5xx) rejects with a `FailureError`. */
  request: (method: string, params: Payload, options: RequestOptions) => Promise<Answer>;
  notify: (method: string, params: Payload) => void;
  /** Resolves on any answer to this era's liveness request, an error included. */
  ping: (signal: AbortSignal) => Promise<void>;
  /** Replaces the set of resources whose updates reach the listener. */
  watchResources: (uris: string[], signal: AbortSignal) => Promise<void>;
  /** Resolves at once with the cause when the connection drops, or with `null` when its signal closes it. */
  readonly lost: Promise<Failure | null>;
  /** Resolves after `lost`, when its process tree and sockets are gone. */
  readonly released: Promise<void>;
}

/** Supplies bearer tokens to a remote connection. */
export interface Credentials {
  token: (signal: AbortSignal) => Promise<string | undefined>;
  /** After a 401 or 403: resolves `true` if the request is worth sending again. May reject with a `FailureError`. */
  recover: (
    response: Response,
    rejectedToken: string | undefined,
    signal: AbortSignal,
    isRetry: boolean,
  ) => Promise<boolean>;
}

/** What earlier attempts found out about a server, so that later ones skip the probing. */
export interface Learned {
  era?: Era;
  transport?: 'http' | 'sse';
  rejectsSamplingTools?: boolean;
}

export interface ConnectOptions {
  /** With its variables expanded. */
  config: ServerConfig;
  endpoint: LaunchPlan | RemoteEndpoint;
  clientVersion: string;
  /** The client capabilities to announce. */
  capabilities: JsonObject;
  /** Read, and updated in place. */
  learned: Learned;
  credentials?: Credentials;
  listener: Listener;
  onStep: (step: AttemptStep) => void;
  /** One line of stderr, or one protocol event. Not yet scrubbed. */
  onLog: (kind: 'stderr' | 'protocol', text: string) => void;
  tap?: Tapping;
  /** Aborting ends the attempt or closes the connection, and releases all it holds. */
  signal: AbortSignal;
}

export interface ConnectServices {
  clock: Clock;
  network: Network;
}

/** Rejects with a `FailureError`, or with the signal's reason. */
export type Connect = (options: ConnectOptions) => Promise<Connection>;
