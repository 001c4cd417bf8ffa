import { z } from 'zod';
import type { ConfigReport } from '../config';
import { settingsSchema } from '../settings';
import type { Slices, Snapshot, StateBatch } from '../state';
import { noInput, nothing, typed } from './declare';

export const hostMethods = {
  'state.snapshot': { input: noInput, output: typed<Snapshot>() },
  /** Reports every batch until it is cancelled. */
  'state.watch': { input: noInput, output: nothing, progress: typed<StateBatch>() },
  'host.identify': {
    input: noInput,
    output: typed<
      Pick<Slices, 'host' | 'gateway'> & {
        configPath: string;
        otherProfile: string | null;
        isOutdated: boolean;
      }
    >(),
  },
  /** Asks a windowless host to stop once its running calls end, so that the app or a newer version can take its place. */
  'host.handOver': { input: z.object({ toUpgrade: z.boolean().default(false) }), output: nothing },
  'settings.update': { input: settingsSchema.partial(), output: nothing },
  /** Reads the file as it is now, and applies nothing. */
  'config.check': { input: noInput, output: typed<ConfigReport>() },
  'config.reload': { input: noInput, output: typed<ConfigReport>() },
  /** Runs the reference servers in place of the user's, until turned off or until Talaria quits. */
  'config.useSamples': { input: z.object({ on: z.boolean() }), output: nothing },
};
