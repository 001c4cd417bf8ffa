import type { ConfigLocation, ServerConfig } from '#shared/config';
import type { ConnectionChange, Share } from '#shared/connect';
import type { EditEntry } from '#shared/edits';
import type { AppDocument } from './app-document';
import type { AppSide } from './app-side';
import type { KeyChange } from './formats/format';
import type { ConnectParts } from './parts';
import type { ConnectionRecord, Route } from './records';

/** The change to Talaria's config that goes with a change to an app's, worked out and not yet made. */
export interface ConfigPlan<Result = unknown> extends Pick<ConnectionChange, 'files' | 'notes'> {
  apply: () => Promise<Result>;
}

export interface Move
  extends ConfigPlan<Partial<ConnectionRecord>>, Pick<ConnectionChange, 'stayed' | 'sharing'> {
  routes: Route[];
  twins: Route[];
  /** By entry, for those that get a bridge of their own. */
  sides: Map<string, AppSide>;
}

export interface MoveBack extends ConfigPlan {
  /** The app's file as it is to be. */
  document: AppDocument;
  /** The config in use is about to be another file. Applying the plan before that would stop its servers. */
  switchesConfig: boolean;
}

export const NO_MOVE: Move = {
  routes: [],
  twins: [],
  sides: new Map(),
  sharing: [],
  stayed: [],
  notes: [],
  files: [],
  apply: () => Promise.resolve({}),
};

export interface Switches extends Pick<ConnectionRecord, 'off'> {
  changes: KeyChange[];
}

export interface MoveRequest {
  move: boolean;
  share: Share[];
}

export interface MoveBackRequest {
  /** The servers that an entry of this app or another will still lead to. */
  needed: Set<string>;
  /** No entry of the app leads to Talaria any more. */
  isComplete: boolean;
}

/** The steps of Connect and Disconnect that depend on the kind of app. */
export interface Connector {
  /**
   * The app gets the entry `talaria`, which offers every server that has no entry of its own. An app without it
   * has an entry for whatever the config holds, and so is no reason to keep a server there.
   */
  hasMainEntry: boolean;
  /** Whether the app's entries lead to the servers of this config. */
  usesConfig: (location: ConfigLocation) => boolean;
  /** Servers that the app should have an entry for, besides those that are `wired`. */
  missingRoutes: (document: AppDocument, wired: Route[], parts: ConnectParts) => Route[];
  /** Makes the entry `name` lead to `endpoint`, behind which is `server`. */
  pointEntry: (
    document: AppDocument,
    name: string,
    endpoint: EditEntry,
    server: ServerConfig | undefined,
  ) => KeyChange[];
  /** Switches the entries of `routes` off and on with their servers, in an app that needs it. */
  followSwitches?: (
    document: AppDocument,
    routes: Route[],
    record: ConnectionRecord,
    parts: ConnectParts,
  ) => Switches;
  planMove: (
    document: AppDocument,
    record: ConnectionRecord,
    request: MoveRequest,
    parts: ConnectParts,
  ) => Promise<Move>;
  /** `restored` is the app's file with its own entries back. */
  planMoveBack: (
    restored: AppDocument,
    record: ConnectionRecord,
    request: MoveBackRequest,
    parts: ConnectParts,
  ) => Promise<MoveBack>;
}
