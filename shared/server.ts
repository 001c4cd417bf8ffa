import type { AuthView, LoosenedCheck } from './auth';
import type { Scope, Transport } from './config';
import type { Failure } from './failure';
import type { LifespanView } from './lifespan';
import type { Message } from './message';
import type { SamplingView } from './sampling';
import type { SandboxView } from './sandbox-view';

// Every moment is in milliseconds since the epoch.

export type AttemptStep = 'malware-check' | 'install' | 'launch' | 'handshake' | 'discovery';

/** The wait between two attempts, or the attempt that follows it (`at` is then `null`). */
export interface Retry {
  number: number;
  of: number;
  at: number | null;
  after: Failure;
}

export type ServerStatus =
  | { state: 'disabled' }
  | { state: 'idle' }
  | { state: 'connecting'; retry: Retry | null }
  | { state: 'connected' }
  | { state: 'reconnecting'; retry: Retry }
  | { state: 'needs-auth'; failure: Failure }
  | { state: 'blocked'; failure: Failure }
  | { state: 'failed'; failure: Failure; retryAt: number | null };

export type ServerState = ServerStatus['state'];

/** What is wrong with a server right now, if anything. */
export function failureOf(status: ServerStatus): Failure | null {
  if ('failure' in status) return status.failure;
  return 'retry' in status ? (status.retry?.after ?? null) : null;
}

export interface BreakerView {
  state: 'closed' | 'open' | 'half-open';
  failures: number;
  threshold: number;
  /** When an open breaker lets a probe through. */
  probeAt: number | null;
}

export interface PackageRef {
  ecosystem: 'npm' | 'PyPI';
  name: string;
  version: string | null;
}

export interface Advisory {
  id: string;
  summary: string;
  package: PackageRef;
  /** The versions it names, or `null` when it covers all of them. */
  versions: string[] | null;
}

/** The advisory spares some versions and the entry names none, so what would be installed may be clean. */
export const isAvoidable = ({ versions, package: { version } }: Advisory): boolean =>
  versions !== null && version === null;

export type MalwareVerdict =
  | { result: 'clean'; packages: PackageRef[] }
  | { result: 'malware'; advisories: Advisory[] }
  /** The user allowed each of these. */
  | { result: 'allowed'; advisories: Advisory[] }
  | { result: 'not-checked'; reason: 'no-package' | 'off' | 'unreachable' };

export interface ConnectionView {
  transport: Transport;
  protocolVersion: string;
  serverName: string;
  serverVersion: string;
  /** The process that the entry's command started. */
  pid: number | null;
  /** The names of the variables that the process was given. */
  variables: string[];
}

export interface CallStats {
  calls: number;
  errors: number;
  p50: number | null;
  p95: number | null;
  /** The durations of the latest calls in ms, oldest first. */
  recent: number[];
}

/** One running copy of a server. */
export interface InstanceView {
  id: number;
  /** `null` for the instance that serves the whole machine, or the callers that have no project. */
  project: string | null;
  /** Set when it serves one session alone. */
  agent: string | null;
  /** Where its process runs. `null` for a remote server. */
  folder: string | null;
  status: ServerStatus;
  since: number;
  pid: number | null;
  breaker: BreakerView;
}

export interface ServerView {
  /** Its id, by which the contract's methods take it: see `serverId`. */
  name: string;
  /** The name of its entry. */
  label: string;
  /** The project whose file defines it, or `null` for a server of the user's config. */
  project: string | null;
  scope: Scope;
  /** Those that run or are in trouble. The one instance of a machine-wide server is always here. */
  instances: InstanceView[];
  /** The projects that have called a local server which is machine-wide only by default, once there are two. */
  sharedBy: string[];
  /** Set if it is on here, and Hermes's own toolset lists have it off. */
  offInHermes: Message | null;
  /** Of a project or session server, that of the instance which does best. */
  status: ServerStatus;
  since: number;
  /** `null` for an entry that could not be read. */
  transport: Transport | null;
  /** The command line or URL as written, without secrets. */
  target: string;
  connection: ConnectionView | null;
  breaker: BreakerView;
  lifespan: LifespanView;
  /** `null` without `auth: oauth`. */
  auth: AuthView | null;
  loosened: LoosenedCheck[];
  malware: MalwareVerdict | null;
  sandbox: SandboxView | null;
  /** What its command downloads and runs, at the version that runs, or that would if it started now. */
  package: PackageRef | null;
  isInstalling: boolean;
  /** `stored`: they are listed from the stored catalog, with no connection to confirm them. */
  tools: { exposed: number; total: number; tokens: number; findings: number; held: number; stored: boolean };
  /** Tools that would ask before each call, had the user not allowed them for good. */
  alwaysAllowed: string[];
  /** Name collisions, skipped definitions, and why the server has no toolset. */
  notes: Message[];
  stats: CallStats;
  sampling: SamplingView;
}

/** What one trial connection found. */
export interface TestReport {
  steps: { step: AttemptStep; ms: number; ok: boolean }[];
  connection: ConnectionView | null;
  malware: MalwareVerdict | null;
  tools: { name: string; description: string }[];
  failure: Failure | null;
}

export type Control = 'start' | 'restart' | 'stop';

/** What the user can do to a server's connection by hand. Only a lazy server is meant to stay stopped. */
export function controlsOf({ status, lifespan }: ServerView): Control[] {
  if (status.state === 'disabled') return [];
  if (status.state === 'idle') return ['start'];
  return lifespan.lazy && status.state === 'connected' ? ['restart', 'stop'] : ['restart'];
}
