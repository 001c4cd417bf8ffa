import type { Clock } from '#core/base/clock';
import type { Toolsets } from '#core/catalog/toolsets';
import type { ConfigSources } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { Editing } from '#core/editing/editing';
import type { Agents } from '#core/agents/agents';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Launch } from '#shared/agents';
import type { ConfigLocation, ServerConfig } from '#shared/config';
import type { EditEntry } from '#shared/edits';
import type { AppId } from '#shared/import';
import type { AppContext } from '../apps';
import type { AppDocument } from './app-document';
import type { KeyChange } from './formats/format';
import type { Move, MoveBack, MoveBackRequest, MoveRequest, EntrySwitches } from './plans';
import type { ConnectionRecord, EntryRoute } from './records';

/** What connecting apps needs of the host. */
export interface ConnectParts {
  services: AppContext & { home: string; clock: Clock; talariaCommand: () => Launch };
  agents: Agents;
  toolsets: Toolsets;
  config: ConfigStore;
  sources: ConfigSources;
  scrubber: Scrubber;
  editing: Editing;
  relocate: () => Promise<void>;
  /** The gateway's address, or `null` if an app could not count on finding Talaria there. */
  dependableUrl: string | null;
  connectorOf: (app: AppId) => Connector;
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
  missingRoutes: (document: AppDocument, wired: EntryRoute[], parts: ConnectParts) => EntryRoute[];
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
    routes: EntryRoute[],
    record: ConnectionRecord,
    parts: ConnectParts,
  ) => EntrySwitches;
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
