import type { ActivityEvent } from './activity';
import type { AgentView, SessionView } from './agents';
import type { ApprovalsView } from './approvals';
import type { ConfigLocation, Problem } from './config';
import type { HistoryView } from './history';
import type { Message } from './message';
import type { ModelView } from './model';
import type { ProjectView } from './projects';
import type { WaitingQuestion } from './questions';
import type { RemoteView } from './remote-access';
import type { ServerView } from './server';
import type { Settings } from './settings';

export interface ConfigView extends ConfigLocation {
  exists: boolean;
  /** Changes whenever the file's text does. */
  version: string;
  /** `false` while the file does not parse and the last good config keeps running. */
  parses: boolean;
  problems: Problem[];
  /** A Hermes config on this machine that is not the file in use. */
  hermesPath: string | null;
  /** The same, when setting it as `hermesConfig` would make it the file in use. */
  otherProfile: string | null;
}

export type GatewayView =
  | { state: 'off' }
  | { state: 'listening'; url: string; remote?: RemoteView }
  | { state: 'failed'; port: number; error: Message };

/** The parts of the state that are sent whole when they change. */
export interface Slices {
  host: {
    version: string;
    pid: number;
    home: string;
    desktop: boolean;
    settled: boolean;
    /** `TALARIA_TOKEN_STORE`, which outranks the setting. */
    tokenStoreOverride: string | null;
    /** Whether `TALARIA_REGISTRY_URL` is set. */
    isRegistryOverridden: boolean;
  };
  settings: Settings;
  model: ModelView;
  /** The servers' questions that wait for the user, oldest first. */
  questions: WaitingQuestion[];
  approvals: ApprovalsView;
  config: ConfigView;
  gateway: GatewayView;
  history: HistoryView;
  /** Stored files that were set aside as damaged, or that a newer release wrote. */
  storageNotices: Message[];
  /** `revision` grows whenever `catalog.list` would answer differently. */
  catalog: { revision: number; tools: number; tokens: number };
  /** The config's in its order, then the ids of projects' own. A name that leaves this list is a server that was removed. */
  serverNames: string[];
  agents: AgentView[];
  projects: ProjectView[];
  sessions: SessionView[];
}

export interface Snapshot {
  /** The number of the last batch that this snapshot includes. */
  sequence: number;
  slices: Slices;
  servers: ServerView[];
}

/** What changed since the batch before. Batches are numbered without gaps. */
export interface StateBatch {
  sequence: number;
  slices: Partial<Slices>;
  servers: ServerView[];
  /** A flood of calls or output is cut short, which leaves a gap in the ids; `activity.list` has the rest. */
  activity: ActivityEvent[];
}

export function applyBatch(snapshot: Snapshot, batch: StateBatch): Snapshot {
  const slices = { ...snapshot.slices, ...batch.slices };
  if (batch.servers.length === 0 && !batch.slices.serverNames)
    return { ...snapshot, sequence: batch.sequence, slices };
  const byName = new Map([...snapshot.servers, ...batch.servers].map((server) => [server.name, server]));
  return {
    sequence: batch.sequence,
    slices,
    servers: slices.serverNames.flatMap((name) => byName.get(name) ?? []),
  };
}
