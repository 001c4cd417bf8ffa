import type { Offering } from '#shared/catalog';
import { messageOf } from '#shared/errors';
import { FailureError } from '#shared/failure';
import type { JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { Connection } from '#core/connections/connection';
import { hasCause } from '#core/connections/failures';
import { LISTS, type ListName } from '#core/protocol/methods';
import { readPrompt, readResource, readTemplate, readTool, readToolWithHeaders } from './definitions';
import { ListOverflow, ListRefusal, OTHER_LIMITS, readList, TOOL_LIMITS, type ListKind } from './read-list';

/** A note about one list, which the next reading of that list replaces. */
export type ListNote = Message & { list: ListName };

export interface Discovery {
  /** A list that was not asked for, or that failed, is absent. One that the server does not offer is empty. */
  lists: Partial<Omit<Offering, 'capabilities'>>;
  notes: ListNote[];
  ttls: Partial<Record<ListName, number>>;
}

const TOOLS = {
  method: 'tools/list',
  member: 'tools',
  identity: 'name',
  read: readTool,
  limits: TOOL_LIMITS,
};
const RESOURCES = {
  method: 'resources/list',
  member: 'resources',
  identity: 'uri',
  read: readResource,
  limits: OTHER_LIMITS,
};
const TEMPLATES = {
  method: 'resources/templates/list',
  member: 'resourceTemplates',
  identity: 'uriTemplate',
  read: readTemplate,
  isOptional: true,
  limits: OTHER_LIMITS,
};
const PROMPTS = {
  method: 'prompts/list',
  member: 'prompts',
  identity: 'name',
  read: readPrompt,
  limits: OTHER_LIMITS,
};

const about = (list: ListName, notes: Message[]): ListNote[] => notes.map((note) => ({ ...note, list }));

/**
 * Rejects with a `FailureError` if the tools cannot be listed. Any other list that fails is a note, unless
 * `needsAnswers` is set and the server did not even refuse it.
 */
export async function discover(
  connection: Pick<Connection, 'request' | 'capabilities' | 'era' | 'view'>,
  signal: AbortSignal,
  wanted: readonly ListName[] = LISTS,
  { needsAnswers = false } = {},
): Promise<Discovery> {
  // A server that announces nothing has most likely forgotten to. One that announces something is believed.
  const isSilent = LISTS.every((name) => !connection.capabilities[name]);

  async function read<Definition extends JsonObject>(
    name: ListName,
    kind: ListKind<Definition>,
  ): Promise<{ items?: Definition[]; notes: Message[]; ttlMs?: number }> {
    if (!wanted.includes(name)) return { notes: [] };
    const isGuess = isSilent && name === 'tools';
    if (!connection.capabilities[name] && !isGuess) return { items: [], notes: [] };
    try {
      return await readList(connection, kind, signal);
    } catch (error) {
      if (isGuess && (error instanceof ListRefusal || hasCause(error, 'http-error', 'endpoint-not-found')))
        return { items: [], notes: [] };
      const wasAnswered = error instanceof ListRefusal || error instanceof ListOverflow;
      if (name === 'tools' || signal.aborted || (needsAnswers && !wasAnswered)) throw error;
      const reason =
        error instanceof ListRefusal
          ? error.reason
          : error instanceof FailureError
            ? error.failure.summary
            : messageOf(error);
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
    ttls: { tools: tools.ttlMs, resources: resources.ttlMs, prompts: prompts.ttlMs },
    notes: [
      ...about('tools', tools.notes),
      ...about('resources', [...resources.notes, ...templates.notes]),
      ...about('prompts', prompts.notes),
    ],
  };
}
