import type { ClientRequest } from '@modelcontextprotocol/client';

/** The kinds of thing that a server lists. Each is also the name of its capability. */
export const LISTS = ['tools', 'prompts', 'resources'] as const;
export type ListName = (typeof LISTS)[number];

type McpMethod = ClientRequest['method'] | 'tasks/get' | 'tasks/update' | 'tasks/cancel';

interface MethodFacts {
  /** The parameter that a stateless request repeats in `Mcp-Name`. */
  namedBy?: string;
  /** A stateless result says how long it may be kept. */
  isCacheable?: true;
  /** It takes no cancellation: nothing may precede a handshake, and a ping needs none. */
  isUncancellable?: true;
  /** It sets something up that a later connection has to be told again. */
  setsUp?: true;
}

const FACTS = {
  initialize: { isUncancellable: true, setsUp: true },
  'server/discover': { isUncancellable: true, isCacheable: true },
  ping: { isUncancellable: true },
  'logging/setLevel': { setsUp: true },
  'tools/list': { isCacheable: true },
  'tools/call': { namedBy: 'name' },
  'prompts/list': { isCacheable: true },
  'prompts/get': { namedBy: 'name' },
  'resources/list': { isCacheable: true },
  'resources/templates/list': { isCacheable: true },
  'resources/read': { namedBy: 'uri', isCacheable: true },
  'resources/subscribe': { setsUp: true },
  'resources/unsubscribe': { setsUp: true },
  'tasks/get': { namedBy: 'taskId' },
  'tasks/update': { namedBy: 'taskId' },
  'tasks/cancel': { namedBy: 'taskId' },
} satisfies Partial<Record<McpMethod, MethodFacts>>;

const byName = new Map<string, MethodFacts>(Object.entries(FACTS));
const NO_FACTS: MethodFacts = {};

export const factsOf = (method: string): MethodFacts => byName.get(method) ?? NO_FACTS;

export const listChangedMethod = (list: ListName): string => `notifications/${list}/list_changed`;
