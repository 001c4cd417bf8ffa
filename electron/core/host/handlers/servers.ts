import type { CatalogTool } from '#shared/catalog';
import type { Handlers, Workplace } from '#shared/contract/declare';
import type { CallProgress, serverMethods } from '#shared/contract/servers';
import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { reasonOf } from '#core/call-path/conclude';
import { toolError, type CallerSession } from '#core/calls/call';
import { exportTools } from '#core/catalog/schemas/export';
import type { ContractClient } from '../client-sessions';
import type { Host } from '../host';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { attemptEnded } from '#core/servers/supervisor';
import { tryConnection } from '#core/servers/trial';
import { viewOf } from '../state/server-view';

export function parseArguments(json: string): Payload {
  try {
    return Payload.parse(json);
  } catch (error) {
    // The parser quotes the text around the fault, which may be a secret.
    const reason = messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new TalariaError('invalid', say('errors:badArguments', { reason }), { about: 'arguments' });
  }
}

export function toProgress({ value: { progress, total, message } }: Payload): CallProgress {
  return {
    progress: typeof progress === 'number' ? progress : 0,
    total: typeof total === 'number' ? total : null,
    message: typeof message === 'string' ? message : null,
  };
}

export function serverHandlers(host: Host): Handlers<typeof serverMethods> {
  const { fleet, clients } = host;

  /** With no folder given, a project's own server is taken in its project. */
  function sessionFor(
    client: ContractClient,
    { folder, env }: Workplace,
    server?: string,
  ): Promise<CallerSession> {
    const own = server === undefined ? undefined : fleet.find(server)?.origin.project;
    return clients.of(client, { folder: own ?? folder, env });
  }

  async function toolsOf(
    client: ContractClient,
    { server, ...place }: Workplace & { server?: string },
  ): Promise<CatalogTool[]> {
    const session = await sessionFor(client, place, server);
    const { catalog } = place.folder === undefined ? fleet.reachIn(session.project) : fleet.reachOf(session);
    return server === undefined ? catalog.tools : catalog.toolsOf(fleet.get(server, session.project).name);
  }

  return {
    async 'servers.restart'({ name, instance }, { signal }) {
      // A variable that had no value may have one now, if the keychain was unlocked meanwhile.
      if (fleet.get(name).entry.unset.length > 0) await host.reload();
      const server = fleet.get(name);
      if (!server.policy.enabled)
        throw new TalariaError('invalid', say('errors:serverDisabled', { server: name }));
      const restarted = server.restart(instance);
      if (restarted.length === 0 && instance === undefined)
        throw new TalariaError('invalid', say('calls:needsProject', { server: name }));
      await Promise.all(restarted.map(({ supervisor }) => supervisor.until(attemptEnded, signal)));
      return viewOf(server, host);
    },
    'servers.stop'({ name }) {
      const { instances } = fleet.get(name);
      if (instances.some(({ isUnused }) => !isUnused))
        throw new TalariaError('conflict', say('errors:serverInUse', { server: name }));
      for (const instance of instances) instance.restIfUnused();
    },
    'servers.stopInstance'({ name, id }) {
      const { instances, policy } = fleet.get(name);
      if (policy.enabled) instances.find((instance) => instance.id === id)?.rest();
    },
    'servers.resetBreaker': ({ name, instance }) => fleet.get(name).resetBreakers(instance),
    async 'servers.test'({ name, ...place }, context) {
      const session = await sessionFor(context, place, name);
      const { id, entry } = fleet.get(name, session.project);
      return tryConnection(host.serverServices, id, entry, context.report, context.signal, session);
    },
    async 'servers.offering'({ name, ...place }, context) {
      const session = await sessionFor(context, place, name);
      const offering = fleet.get(name, session.project).offeringFor(session);
      const { capabilities = {}, resources = [], templates = [], prompts = [] } = offering ?? {};
      return { capabilities, resources, templates, prompts };
    },
    async 'catalog.complete'({ server, tool, ...place }, context) {
      const session = await sessionFor(context, place, server);
      const access = clients.callerOf(session).access();
      let wanted = server === undefined ? access.reach.servers : [fleet.get(server, session.project)];
      if (tool !== undefined) wanted = access.possibleOwnersOf(tool);
      const supervisors = fleet.startListing(wanted, session).map(({ supervisor }) => supervisor);
      for (const supervisor of supervisors) if (supervisor.status.state === 'failed') supervisor.demand();
      await Promise.all(supervisors.map((supervisor) => supervisor.until(attemptEnded, context.signal)));
      await fleet.renewList('tools', wanted, session);
    },
    'catalog.list': (where, context) => toolsOf(context, where),
    'catalog.export': async ({ format, ...where }, context) =>
      exportTools(
        (await toolsOf(context, where)).filter(({ withheld }) => !withheld),
        format,
      ),
    async 'tools.call'({ name, argumentsJson, ...place }, context) {
      const { report, signal } = context;
      const params = EMPTY_PAYLOAD.with({ arguments: parseArguments(argumentsJson) });
      const options = { signal, onProgress: (progress: Payload): void => report(toProgress(progress)) };
      const caller = clients.callerOf(await clients.of(context, place));
      const { answer, outcome, ms } = await host.calls.callTool(caller, name, params, options);
      if (answer.result) return { json: answer.result.text, outcome, ms };
      const { code } = answer.error.value;
      return {
        json: JSON.stringify(toolError(`MCP error ${String(code)}: ${reasonOf(answer.error)}`)),
        outcome,
        ms,
      };
    },
  };
}
