import type { Offering } from '#shared/catalog';
import { isObject, type JsonObject } from '#shared/json';
import type { Access } from '#core/call-path/access';
import { introduced } from '#core/catalog/instructions';
import { APPS_EXTENSION } from '#core/protocol/apps';
import { hasExtension, runsCoreTasks, TASKS_EXTENSION } from '#core/protocol/tasks';
import type { Era } from '#core/protocol/versions';

const CORE_TASKS = { list: {}, cancel: {}, requests: { tools: { call: {} } } };

function instructionsOf(access: Access): string | undefined {
  const { only, servers, reach, agent } = access;
  if (only !== null) return servers[0] && reach.instructionsOf(servers[0]);
  if (agent.mode === 'search') return undefined;
  // Rules that leave an agent nothing of a server leave it no instructions either.
  const useful = new Set(
    [...access.serversWith('resources'), ...access.serversWith('prompts')].map(({ name }) => name),
  );
  for (const { server } of access.tools()) useful.add(server);
  const texts = servers.flatMap((server) => {
    const text = useful.has(server.name) && reach.instructionsOf(server);
    return text ? introduced(server.name, text) : [];
  });
  return texts.join('\n\n') || undefined;
}

/** While it is not known what will be offered, as on `/mcp`, everything is. */
function capabilitiesOf(offering: Offering | null, era: Era, access: Access): JsonObject {
  const offered = offering?.capabilities;
  const has = (capability: string): boolean => !offered || Boolean(offered[capability]);
  const gives = (feature: 'resources' | 'prompts'): boolean =>
    has(feature) && (!offered || access.serversWith(feature).length > 0);
  const runsTasks = !offered || runsCoreTasks(offered) || hasExtension(offered, TASKS_EXTENSION);
  const apps = offered
    ? isObject(offered.extensions) && offered.extensions[APPS_EXTENSION]
    : access.knows.apps && {};
  const extensions = {
    ...(runsTasks && era === 'stateless' && { [TASKS_EXTENSION]: {} }),
    ...(isObject(apps) && { [APPS_EXTENSION]: apps }),
  };
  return {
    tools: { listChanged: true },
    logging: {},
    ...(gives('resources') && { resources: { listChanged: true, subscribe: true } }),
    ...(gives('prompts') && { prompts: { listChanged: true } }),
    ...(has('completions') && { completions: {} }),
    ...(runsTasks && era === 'legacy' && { tasks: CORE_TASKS }),
    ...(Object.keys(extensions).length > 0 && { extensions }),
  };
}

/** What the handshake of either era says. At its own endpoint, a server goes by its own name. */
export function greetingOf(
  access: Access,
  era: Era,
  version: string,
): { serverInfo: JsonObject; capabilities: JsonObject; instructions: string | undefined } {
  const server = access.only === null ? undefined : access.servers[0];
  const offering = server ? access.reach.offeringOf(server) : null;
  const own = offering?.serverInfo;
  const isWhole = typeof own?.name === 'string' && typeof own.version === 'string';
  return {
    serverInfo: isWhole ? own : { name: 'talaria', version },
    capabilities: capabilitiesOf(offering, era, access),
    instructions: instructionsOf(access),
  };
}
