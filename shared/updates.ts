import type { Finding, ToolChanges } from './catalog';
import type { Failure } from './failure';
import type { Message } from './message';
import type { AttemptStep, MalwareVerdict, PackageRef } from './server';

/** Where a server that runs a registry's package stands. */
export interface VersionView {
  /** The server's id. */
  server: string;
  ecosystem: PackageRef['ecosystem'];
  package: string;
  /** `null` when the entry names none and its runner does not tell. */
  current: string | null;
  /** The entry names an exact version. */
  pinned: boolean;
  /** As of the last answer from its registry. */
  latest: string | null;
  isBehind: boolean;
  checkedAt: number | null;
  /** Why the last check got no answer. */
  problem: Message | null;
  /** Set while the last update can be undone. `version` is `null` if it is not known what ran before. */
  undo: { version: string | null } | null;
}

export type UpdateStep = 'look-up' | AttemptStep;

interface VersionChange {
  package: string;
  from: string | null;
  /** `null` only for an undo to an entry that named no version. */
  to: string | null;
}

/** The other version works. Nothing has switched yet. */
export interface UpdatePreview extends VersionChange {
  kind: 'ready';
  /** Names exactly this to `updates.apply`. */
  id: string;
  publishedAt: number | null;
  /** Its publisher has yanked it. */
  isWithdrawn: boolean;
  malware: MalwareVerdict | null;
  /** Against what the user has approved, so a tool that is held now is among them. */
  changes: ToolChanges;
  /** What the scan finds in the added and changed tools. */
  findings: (Finding & { tool: string })[];
  /** Why only the user can make the switch, if so. */
  byHand: Message | null;
}

/** The other version does not work, and the entry is as it was. */
export interface FailedUpdate extends VersionChange {
  kind: 'failed';
  failure: Failure;
}

export type PreviewOutcome = UpdatePreview | FailedUpdate | (VersionChange & { kind: 'current' });
