import type { EditPreview } from './edits';
import type { AppId } from './import';
import type { Message } from './message';

/** An AI app, and how it stands with Talaria. */
export interface AppView {
  id: AppId;
  name: string;
  path: string;
  installed: boolean;
  /** `stale`: its entries no longer lead to Talaria, as after a change of port or token. Connecting again mends that. */
  state: 'apart' | 'connected' | 'stale';
  /** How many servers it starts by itself, and how many it reaches through Talaria under their own names. */
  ownServers: number;
  movedServers: number;
  /** Why its file cannot be read. */
  problem: (Message & { line: number | null }) | null;
}

/** The part of a file that changes, without its secrets. */
export interface FileChange extends EditPreview {
  path: string;
}

/** What Connect or Disconnect would do, or has done. */
export interface ConnectionChange {
  /** Empty when there is nothing to do. */
  files: FileChange[];
  /** The app's entries that Talaria runs from now on, or that the app runs again. */
  moved: string[];
  stayed: { name: string; reason: Message }[];
  notes: Message[];
  /** Some entries reach Talaria over HTTP, and so cannot start it. */
  needsHost: boolean;
  /** A copy of the app's file as it was. `null` in a preview, and if nothing was written. */
  backup: string | null;
}
