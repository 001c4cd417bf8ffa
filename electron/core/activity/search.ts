import type { ActivityEvent } from '#shared/activity';
import type { HistoryFilter, HistoryQuery } from '#shared/history';
import { parseServerId } from '#shared/server-id';
import { fieldsOf } from './event-fields';

/** One word of a search. An event must have it in its text, in its tool's name for agents, or by a tag. */
export interface Term {
  word: string;
  /** Patterns for `<server's name>_<tool>`, in which `_` is any one character and `%` any run of them. */
  toolNames: string[];
  tags: string[];
}

/** Talaria's prefix, and the one that an agent puts before that or in its place. */
const PREFIX = /^mcp(_+talaria_+mcp)?(_+|$)/i;

/** Undoes what naming does: other characters become `_`, and hashes stand for what has no room or no letters. */
function toolNamesFor(word: string): string[] {
  if (!/^[\w-]+$/.test(word)) return [];
  if (!PREFIX.test(word)) return word.includes('_') ? [`%${word}%`] : [];
  const name = word
    .replace(PREFIX, '')
    .replace(/^[0-9a-f]{8}_/, '%_')
    .replace(/_[0-9a-f]{8}$/, '');
  return [...new Set([name, name.replace('__', '_')])].map((start) => `${start}%`);
}

export function termsOf({ text = '', labels = [] }: HistoryFilter): Term[] {
  return text
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => ({
      word,
      toolNames: toolNamesFor(word),
      tags: labels.find((label) => label.word === word)?.tags ?? [],
    }));
}

function tagsOf(event: ActivityEvent): (string | false | undefined)[] {
  const changes = ['added', 'removed', 'changed'] as const;
  return [
    `kind:${event.kind}`,
    'outcome' in event && `outcome:${event.outcome}`,
    'state' in event && `${event.kind}:${event.state}`,
    'event' in event && `${event.kind}:${event.event}`,
    'failure' in event && event.failure?.summary.phrase.id,
    'problem' in event && event.problem?.phrase.id,
    'finding' in event && event.finding.rule.phrase.id,
    ...changes.map((change) => event.kind === 'refresh' && event[change].length > 0 && `refresh:${change}`),
  ];
}

function holds(event: ActivityEvent, { word, toolNames, tags }: Term): boolean {
  const { agent, tool, text, project } = fieldsOf(event);
  const evidence = 'failure' in event ? event.failure?.evidence.join(' ') : null;
  const searched = [
    event.server,
    agent,
    tool,
    text,
    project,
    evidence,
    'model' in event ? event.model : null,
  ];
  const named = `${parseServerId(event.server).name}_${tool}`;
  const isNamed = (pattern: string): boolean =>
    new RegExp(`^${pattern.replaceAll('_', '.').replaceAll('%', '.*')}$`, 'isu').test(named);
  return (
    searched.join(' ').toLowerCase().includes(word.toLowerCase()) ||
    (tool !== null && toolNames.some(isNamed)) ||
    tagsOf(event).some((tag) => tag && tags.includes(tag))
  );
}

/** A breaker that closes is the end of an incident. */
export const ALWAYS_NOTABLE: ActivityEvent['kind'][] = ['call', 'sampling', 'breaker'];

/** The store's filter, for events that never reached the store. */
export function matches(event: ActivityEvent, query: HistoryQuery): boolean {
  const { id, time, server, kind, level } = event;
  const { agent, outcome, project } = fieldsOf(event);
  const { after = 0, before = Infinity, since = -Infinity, until = Infinity } = query;
  return (
    id > after &&
    id < before &&
    time >= since &&
    time < until &&
    (query.server ?? server) === server &&
    [server, parseServerId(server).name].includes(query.name ?? server) &&
    (query.project ?? project) === project &&
    (query.agent ?? agent) === agent &&
    (query.outcome ?? outcome) === outcome &&
    (query.kinds?.includes(kind) ?? true) &&
    (!query.notable || level !== 'info' || ALWAYS_NOTABLE.includes(kind)) &&
    termsOf(query).every((term) => holds(event, term))
  );
}
