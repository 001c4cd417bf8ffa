import { z } from 'zod';
import type { TrafficBatch } from '../traffic';
import { nothing, serverName, typed } from './declare';

export const trafficMethods = {
  /** Records a server's traffic until it is cancelled. Reports once, when recording is on. */
  'traffic.watch': { input: serverName, output: nothing, progress: typed<null>() },
  /** The next entries. A reader asks for each batch, so nothing queues up for one that is slow. */
  'traffic.read': { input: serverName.extend({ after: z.int().min(0) }), output: typed<TrafficBatch>() },
  /** Keeps recording while nobody watches, until the host ends. */
  'traffic.keep': { input: serverName.extend({ on: z.boolean() }), output: nothing },
  'traffic.clear': { input: serverName, output: nothing },
};
