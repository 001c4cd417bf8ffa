import { z } from 'zod';
import type { ServerDescription } from '../inspection';
import { isObject, type JsonObject } from '../json';
import type { TrafficBatch } from '../traffic';
import { nothing, serverName, typed, workplace } from './declare';
import type { CallProgress, CallReply } from './servers';

const serverHere = serverName.extend(workplace.shape);

export const inspectorMethods = {
  /** Records a server's traffic until it is cancelled. Reports once, when recording is on. */
  'traffic.watch': { input: serverName, output: nothing, progress: typed<null>() },
  /** The next entries. A reader asks for each batch, so nothing queues up for one that is slow. */
  'traffic.read': { input: serverName.extend({ after: z.int().min(0) }), output: typed<TrafficBatch>() },
  /** Keeps recording while nobody watches, until the host ends. */
  'traffic.keep': { input: serverName.extend({ on: z.boolean() }), output: nothing },
  'traffic.clear': { input: serverName, output: nothing },

  /** `null` until the server has listed. */
  'servers.describe': { input: serverName, output: typed<ServerDescription | null>() },
  /** One request about resources or prompts, on the call path. A JSON-RPC error comes back as `{"error": …}`. */
  'servers.request': {
    input: serverHere.extend({
      feature: z.enum(['resources', 'prompts']),
      method: z.enum(['resources/read', 'prompts/get', 'completion/complete']),
      params: z.custom<JsonObject>(isObject),
    }),
    output: typed<CallReply>(),
    progress: typed<CallProgress>(),
  },
  /** Subscribes to a resource, and reports that it has changed. It resolves when the instance is out of reach. */
  'resources.watch': {
    input: serverHere.extend({ uri: z.string() }),
    output: nothing,
    progress: typed<null>(),
  },
};
