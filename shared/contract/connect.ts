import { z } from 'zod';
import type { AppView, ConnectionChange } from '../connect';
import { APP_IDS } from '../import';
import { noInput, typed } from './declare';

const request = z.object({ app: z.enum(APP_IDS), dryRun: z.boolean().default(false) });

export const connectMethods = {
  'apps.list': { input: noInput, output: typed<AppView[]>() },
  /** `move` also hands the app's servers to Talaria. For Hermes it always does. */
  'apps.connect': {
    input: request.extend({ move: z.boolean().default(false) }),
    output: typed<ConnectionChange>(),
  },
  'apps.disconnect': { input: request, output: typed<ConnectionChange>() },
};
