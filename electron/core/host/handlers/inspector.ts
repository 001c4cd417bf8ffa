import type { Handlers, Workplace } from '#shared/contract/declare';
import type { inspectorMethods } from '#shared/contract/inspector';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { sleep } from '#core/base/clock';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { onAbort } from '#core/base/signal';
import type { EntitledCaller, Feature } from '#core/call-path/access';
import { schemaProblems } from '#core/catalog/schemas/problems';
import type { ServerDefinition } from '#core/servers/definition';
import { covers } from '#core/servers/subscriptions';
import type { ContractClient } from '../client-sessions';
import type { Host } from '../host';
import { toProgress } from './servers';

const MOST_PROBLEMS = 100;
/** A watcher reads the resource again at each report, so a server that never rests must not set the pace. */
const UPDATE_EVERY_MS = 500;

export function inspectorHandlers(host: Host): Handlers<typeof inspectorMethods> {
  const { fleet, traffic, clients, scrubber } = host;

  /** An entry that cannot be read yet may be mended while it is watched. */
  const known = (name: string): string => (fleet.entryOf(name) ? name : fleet.get(name).id);

  const offers = (caller: EntitledCaller, server: ServerDefinition, feature: Feature): boolean =>
    caller.access().serversWith(feature).includes(server);

  async function reach(
    client: ContractClient,
    { name, folder, env }: Workplace & { name: string },
    feature: Feature,
  ): Promise<{ caller: EntitledCaller; server: ServerDefinition }> {
    const server = fleet.get(name);
    const caller = clients.callerOf(
      await clients.of(client, { folder: server.origin.project ?? folder, env }),
    );
    if (offers(caller, server, feature)) return { caller, server };
    throw new TalariaError('invalid', say('errors:featureOff', { server: name, key: `tools.${feature}` }));
  }

  return {
    async 'traffic.watch'({ name }, { report, signal }) {
      const stop = traffic.watch(known(name));
      report(null);
      await new Promise<void>((resolve) => onAbort(signal, resolve));
      stop();
    },
    'traffic.read': ({ name, after }) => traffic.read(name, after),
    'traffic.keep': ({ name, on }) => traffic.keep(known(name), on),
    'traffic.clear': ({ name }) => traffic.clear(name),

    'servers.describe'({ name }) {
      const offering = fleet.find(name)?.listing.offering;
      if (!offering) return null;
      const { capabilities, instructions, tools } = offering;
      const problems = tools.flatMap(schemaProblems);
      return {
        capabilities,
        instructions: instructions === undefined ? null : scrubber.scrubKnown(instructions),
        problems: problems.slice(0, MOST_PROBLEMS),
        problemCount: problems.length,
      };
    },
    async 'servers.request'({ feature, method, params, ...where }, context) {
      const { caller, server } = await reach(context, where, feature);
      const { answer, outcome, ms } = await host.calls.forward(
        caller,
        { server: server.name, kind: feature, method },
        Payload.of(params),
        { signal: context.signal, onProgress: (progress) => context.report(toProgress(progress)) },
      );
      return { json: (answer.result ?? EMPTY_PAYLOAD.with({ error: answer.error })).text, outcome, ms };
    },
    async 'resources.watch'({ uri, ...where }, context) {
      const { report, signal } = context;
      const { caller, server } = await reach(context, where, 'resources');
      const instance = server.instanceFor(caller.session);
      if (!fleet.makeRoomFor(server, instance)) {
        const values = { server: server.name, limit: LIMITS.instances };
        throw new TalariaError('unavailable', say('calls:tooManyInstances', values));
      }
      const unsubscribe = await instance.subscriptions.add(uri);
      let updates = 0;
      const stopListening = fleet.notifications.on((_, from, method, { value }) => {
        const isUpdate = from === instance && method === 'notifications/resources/updated';
        if (isUpdate && covers(uri, String(value.uri))) updates++;
      });
      const isReached = (): boolean =>
        offers(caller, server, 'resources') && server.existingFor(caller.session) === instance;
      for (let reported = 0; !signal.aborted && isReached();) {
        if (updates > reported) report(null);
        reported = updates;
        await sleep(host.services.clock, UPDATE_EVERY_MS, signal);
      }
      stopListening();
      unsubscribe();
    },
  };
}
