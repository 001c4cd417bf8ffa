import type { CatalogTool } from '#shared/catalog';
import type { Handlers } from '#shared/contract/declare';
import type { CallProgress, serverMethods } from '#shared/contract/servers';
import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { failureOf, type ServerStatus } from '#shared/server';
import { toolError } from '#core/calls/call';
import { exportTools } from '#core/catalog/schemas/export';
import type { Host } from '../host';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { isAtRest } from '#core/servers/supervisor';
import { tryConnection } from '#core/servers/trial';
import { viewOf } from '../state/server-view';

function parseArguments(json: string): Payload {
  try {
    return Payload.parse(json);
  } catch (error) {
    // The parser quotes the text around the fault, which may be a secret.
    const reason = messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new TalariaError('invalid', say('errors:badArguments', { reason }));
  }
}

function toProgress({ value: { progress, total, message } }: Payload): CallProgress {
  return {
    progress: typeof progress === 'number' ? progress : 0,
    total: typeof total === 'number' ? total : null,
    message: typeof message === 'string' ? message : null,
  };
}

const attemptEnded = (status: ServerStatus): boolean => isAtRest(status) || failureOf(status) !== null;

export function serverHandlers(host: Host): Handlers<typeof serverMethods> {
  const { fleet } = host;
  const toolsOf = (server: string | undefined): CatalogTool[] =>
    server === undefined ? fleet.catalog.tools : fleet.catalog.toolsOf(fleet.get(server).name);

  return {
    async 'servers.restart'({ name }, { signal }) {
      // A variable that had no value may have one now, if the keychain was unlocked meanwhile.
      if (fleet.get(name).entry.unset.length > 0) await host.reload();
      const server = fleet.get(name);
      if (!server.policy.enabled)
        throw new TalariaError('invalid', say('errors:serverDisabled', { server: name }));
      server.restart();
      await server.link.supervisor.until(attemptEnded, signal);
      return viewOf(server, host);
    },
    'servers.stop'({ name }) {
      const { link } = fleet.get(name);
      if (!link.isUnused) throw new TalariaError('conflict', say('errors:serverInUse', { server: name }));
      link.restIfUnused();
    },
    'servers.resetBreaker': ({ name }) => fleet.get(name).breaker.reset(),
    'servers.test': ({ name }, { report, signal }) =>
      tryConnection(host.serverServices, name, fleet.get(name).entry, report, signal),
    'servers.offering'({ name }) {
      const { resources = [], templates = [], prompts = [] } = fleet.get(name).listing.offering ?? {};
      return { resources, templates, prompts };
    },
    async 'catalog.complete'({ server, tool }, { signal }) {
      let wanted = server === undefined ? fleet.all : [fleet.get(server)];
      if (tool !== undefined) wanted = fleet.unlistedOwnersOf(tool);
      const supervisors = wanted
        .filter(({ listing }) => !listing.offering)
        .map(({ link }) => link.supervisor);
      for (const supervisor of supervisors) supervisor.demand();
      await Promise.all(supervisors.map((supervisor) => supervisor.until(attemptEnded, signal)));
    },
    'catalog.list': ({ server }) => toolsOf(server),
    'catalog.export': ({ server, format }) =>
      exportTools(
        toolsOf(server).filter(({ withheld }) => !withheld),
        format,
      ),
    async 'tools.call'({ name, argumentsJson }, { origin, report, signal }) {
      const params = EMPTY_PAYLOAD.with({ arguments: parseArguments(argumentsJson) });
      const options = { signal, onProgress: (progress: Payload): void => report(toProgress(progress)) };
      const { answer, outcome, ms } = await host.calls.callByName(
        { name: origin, sees: () => true },
        name,
        params,
        options,
      );
      if (answer.result) return { json: answer.result.text, outcome, ms };
      const { code, message } = answer.error.value;
      return {
        json: JSON.stringify(toolError(`MCP error ${String(code)}: ${String(message)}`)),
        outcome,
        ms,
      };
    },
  };
}
