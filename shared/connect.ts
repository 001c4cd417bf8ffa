import type { Scope } from './config';
import type { EditPreview } from './edits';
import type { AppId } from './import';
import type { Message } from './message';

/** An AI app, and how it stands with Talaria. */
export interface AppView {
  id: AppId;
  name: string;
  path: string;
  installed: boolean;
  state: 'apart' | 'connected' | 'stale';
  /** Why it is stale. Connecting again mends each of these. */
  reasons: Message[];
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

/** The scope that the user chose for the server of an app's entry. */
export interface Share {
  name: string;
  scope: Scope;
}

/** A local server that is being moved, with each scope in which it would work, and what that saves and risks. */
export interface Sharing extends Share {
  choices: { scope: Scope; tradeOff: Message }[];
}

/** What Connect or Disconnect would do, or has done. */
export interface ConnectionChange {
  /** Empty when there is nothing to do. */
  files: FileChange[];
  /** The app's entries that Talaria runs from now on, or that the app runs again. */
  moved: string[];
  stayed: { name: string; reason: Message }[];
  sharing: Sharing[];
  notes: Message[];
  /** Some entries reach Talaria over HTTP, and so cannot start it. */
  needsHost: boolean;
  /** A copy of the app's file as it was. `null` in a preview, and if nothing was written. */
  backup: string | null;
}
