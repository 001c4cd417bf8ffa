import type { Failure } from '#shared/failure';
import type { SandboxRules } from '#shared/sandbox';
import type { Emitter } from '#core/base/emitter';
import type { Start } from './launcher';

/** A server's own copy of its package, in Talaria's home. */
export interface OwnPackage {
  /** The whole install. */
  folder: string;
  /** The package's folder in it, where the server may keep data files. */
  root: string;
  /** The files that it came with, relative to `root`. */
  shipped: string[];
  /** Its install scripts are what runs, and `root` is all of `folder`. */
  installing?: boolean;
}

export interface Confinement {
  /** `read` and `write` hold absolute paths. */
  rules: SandboxRules;
  /** Names the home that lasts between its starts. */
  server: string;
  /** The folder of a project's or a session's instance. */
  project: string | null;
  package: OwnPackage | null;
  /** The config and its `.env`. Talaria's home is always hidden. */
  hidden: string[];
  /** Where the gateway listens now. No rule opens these ports of this machine. */
  closedPorts: () => number[];
  /**
   * Asked for each connection, before any name is looked up. `*` must count only if `isPublic`. A name that leads to
   * a private address is asked about again, as that address.
   */
  mayConnect: (host: string, port: number, isPublic: boolean) => boolean;
  /** Every open connection ends on this, so that each is asked about again. */
  narrowed?: Pick<Emitter, 'on'>;
  /** The line of the config that names this path of `read` or `write`. */
  lineOf?: (path: string) => number | undefined;
}

export interface Confined {
  start: Start;
  /** Aborts, with a path as its reason, once the sandbox no longer keeps the server from that path. */
  outdated: AbortSignal;
  /** Call it once the processes have ended, or could not start. Safe to call again. */
  release: () => void;
}

export interface Sandbox {
  /** Why no server can be confined on this machine, or null if they can. */
  availability: () => Promise<Failure | null>;
  /** Rejects with a `FailureError` rather than give a start that is not confined. */
  confine: (start: Start, confinement: Confinement) => Promise<Confined>;
}
