import type { ConnectionChange, Share } from '#shared/connect';
import type { AppDocument } from './app-document';
import type { AppSide } from './app-side';
import type { KeyChange } from './formats/format';
import type { ConnectionRecord, EntryRoute } from './records';

/** The change to Talaria's config that goes with a change to an app's, worked out and not yet made. */
export interface ConfigPlan<Result = unknown> extends Pick<ConnectionChange, 'files' | 'notes'> {
  apply: () => Promise<Result>;
}

export interface Move
  extends ConfigPlan<Partial<ConnectionRecord>>, Pick<ConnectionChange, 'stayed' | 'sharing'> {
  routes: EntryRoute[];
  twins: EntryRoute[];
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

export interface EntrySwitches extends Pick<ConnectionRecord, 'off'> {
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
