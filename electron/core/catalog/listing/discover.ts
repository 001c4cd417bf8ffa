import type { Offering } from '#shared/catalog';
import { messageOf } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { LIMITS } from '#shared/limits';
import { say, type Message } from '#shared/message';
import type { Connection } from '#core/connections/connection';
import { readPrompt, readResource, readTemplate, readTool, readToolWithHeaders } from './definitions';
import { ListRefusal, readList, type ListKind } from './read-list';

/** Each is also the name of its capability. `resources` covers the templates too. */
export type ListName = 'tools' | 'resources' | 'prompts';

export interface Discovery {
  /** A list that was not asked for, or that failed, is absent. One that the server does not offer is empty. */
  lists: Partial<Omit<Offering, 'capabilities'>>;
  notes: Message[];
}

const TOOLS = {
  method: 'tools/list',
  member: 'tools',
  identity: 'name',
  read: readTool,
  maxItems: LIMITS.toolsPerServer,
};
const RESOURCES = { method: 'resources/list', member: 'resources', identity: 'uri', read: readResource };
const TEMPLATES = {
  method: 'resources/templates/list',
  member: 'resourceTemplates',
  identity: 'uriTemplate',
  read: readTemplate,
  isOptional: true,
};
const PROMPTS = { method: 'prompts/list', member: 'prompts', identity: 'name', read: readPrompt };

/**
 * Rejects with a `FailureError` if the tools cannot be listed. Any other list that fails is a note, unless
 * `needsAnswers` is set and the server did not even refuse it.
 */
export async function discover(
  connection: Pick<Connection, 'request' | 'capabilities' | 'era' | 'view'>,
  signal: AbortSignal,
  wanted: ListName[] = ['tools', 'resources', 'prompts'],
  { needsAnswers = false } = {},
): Promise<Discovery> {
  async function read<Definition extends JsonObject>(
    name: ListName,
    kind: ListKind<Definition>,
  ): Promise<{ items?: Definition[]; notes: Message[] }> {
    if (!wanted.includes(name)) return { notes: [] };
    if (!connection.capabilities[name]) return { items: [], notes: [] };
    try {
      return await readList(connection, kind, signal);
    } catch (error) {
      const isRefusal = error instanceof ListRefusal;
      if (name === 'tools' || signal.aborted || (needsAnswers && !isRefusal)) throw error;
      const reason = isRefusal ? error.reason : messageOf(error);
      return { notes: [say('catalog:list.failed', { method: kind.method, reason })] };
    }
  }

  const usesHeaders = connection.era === 'stateless' && connection.view.transport === 'http';
  const [tools, resources, templates, prompts] = await Promise.all([
    read('tools', usesHeaders ? { ...TOOLS, read: readToolWithHeaders } : TOOLS),
    read('resources', RESOURCES),
    read('resources', TEMPLATES),
    read('prompts', PROMPTS),
  ]);
  return {
    lists: {
      ...(tools.items && { tools: tools.items }),
      ...(resources.items && { resources: resources.items }),
      ...(templates.items && { templates: templates.items }),
      ...(prompts.items && { prompts: prompts.items }),
    },
    notes: [tools, resources, templates, prompts].flatMap((list) => list.notes),
  };
}
