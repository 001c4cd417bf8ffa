import type { ConnectionChange } from '#shared/connect';
import type { ConnectionRecord, Route } from './records';

/** The change to Talaria's own config that goes with a change to an app's, worked out and not yet made. */
export interface ConfigPlan<Result = unknown> extends Pick<ConnectionChange, 'files' | 'notes'> {
  apply: () => Promise<Result>;
}

export interface Move extends ConfigPlan<Partial<ConnectionRecord>>, Pick<ConnectionChange, 'stayed'> {
  routes: Route[];
}

export const NO_MOVE: Move = {
  routes: [],
  stayed: [],
  notes: [],
  files: [],
  apply: () => Promise.resolve({}),
};
