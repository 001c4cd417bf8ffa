import type { ActivityLog } from '#core/activity/activity-log';
import type { Clock } from '#core/base/clock';
import type { Copy } from './copies';
import type { PackageOrder } from './installer';

/** An entry of a config, and the package that it names, if any. */
interface Configured {
  server: string;
  name?: string;
  version?: string | null;
}

export interface StoreServices {
  home: string;
  clock: Clock;
  activity: Pick<ActivityLog, 'record'>;
  /** `false` for a command that runs once, and so fetches nothing in the background. */
  resident: boolean;
  configured: () => Configured[];
}

export interface StartOrder extends PackageOrder {
  server: string;
  isTrial: boolean;
  /** Resolves when this start has no process any more, and will have none. */
  ended: Promise<void>;
  /** Rejects if the copy may not run. */
  admit: (copy: Copy) => Promise<void>;
}
