import { z } from 'zod';
import { SCOPES } from '../config-keys';
import type { AppView, ConnectionChange } from '../connect';
import { APP_IDS } from '../import';
import { typed } from './declare';

/** Where a command's own environment says that apps keep their files. The running host's may differ. */
const placed = z.object({
  machine: z.object({ userHome: z.string(), env: z.record(z.string(), z.string()) }).optional(),
});
const request = placed.extend({ app: z.enum(APP_IDS), dryRun: z.boolean().default(false) });

export type CommandMachine = z.infer<typeof placed>['machine'];

export const connectMethods = {
  'apps.list': { input: placed, output: typed<AppView[]>() },
  /** `move` also hands the app's servers to Talaria. For Hermes it always does. */
  'apps.connect': {
    input: request.extend({
      move: z.boolean().default(false),
      share: z.array(z.object({ name: z.string(), scope: z.enum(SCOPES) })).default([]),
    }),
    output: typed<ConnectionChange>(),
  },
  'apps.disconnect': { input: request, output: typed<ConnectionChange>() },
};
