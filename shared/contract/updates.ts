import { z } from 'zod';
import type { FailedUpdate, PreviewOutcome, UpdateStep, VersionView } from '../updates';
import { nothing, serverName, typed, workplace } from './declare';

const serverInPlace = serverName.extend(workplace.shape);

export const updateMethods = {
  /** Reports every server's versions, again at each change. While it runs, registries are asked about daily. */
  'updates.watch': { input: z.object({}), output: nothing, progress: typed<VersionView[]>() },
  /** Asks the registries now. One that does not answer is a `problem` of its servers alone. */
  'updates.check': { input: z.object({ names: z.array(z.string()) }), output: typed<VersionView[]>() },
  /** Tries another version beside the running one: `to`, the one before the last update, or else the latest. */
  'updates.preview': {
    input: serverInPlace.extend({ to: z.string().optional(), undo: z.boolean().optional() }),
    output: typed<PreviewOutcome>(),
    progress: typed<UpdateStep>(),
  },
  /** Switches to a preview, and back if that fails. With `accept`, the tools that it showed are approved. */
  'updates.apply': {
    input: z.object({ id: z.string(), accept: z.boolean() }),
    output: typed<FailedUpdate | { kind: 'switched'; held: number }>(),
  },
  'updates.pin': {
    input: serverInPlace,
    output: typed<{ package: string; version: string; changed: boolean }>(),
  },
};
