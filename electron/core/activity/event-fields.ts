import type { ActivityEvent } from '#shared/activity';
import type { Payloads } from '#shared/history';
import { hostAndPort } from '#shared/sandbox-view';
import { parseServerId } from '#shared/server-id';

const EVENT_WEIGHT = 100;

/** What events of every kind are filtered by, searched in and tabulated as. */
export interface EventFields {
  agent: string | null;
  tool: string | null;
  outcome: string | null;
  ms: number | null;
  text: string | null;
  /** Where it happened, or whose own server it happened to. */
  project: string | null;
}

function textOf(event: ActivityEvent): string | null {
  switch (event.kind) {
    case 'call':
      return event.error;
    case 'sampling':
      return event.error ?? `${event.model ?? ''}: ${event.tokens} tokens`;
    case 'state':
      return event.failure ? `${event.state}: ${event.failure.summary.message}` : event.state;
    case 'auth':
      return event.failure ? `${event.event}: ${event.failure.summary.message}` : event.event;
    case 'breaker':
      return event.state;
    case 'refresh':
      if (event.versions) return `version: ${event.versions.from} → ${event.versions.to}`;
      return Object.entries({
        added: event.added,
        removed: event.removed,
        changed: event.changed.map(({ after }) => after),
      })
        .filter(([, tools]) => tools.length > 0)
        .map(([change, tools]) => `${change}: ${tools.map(({ name }) => name).join(', ')}`)
        .join('; ');
    case 'finding':
      return `${event.finding.rule.message}: ${event.finding.match}`;
    case 'sandbox':
      return `blocked: ${hostAndPort(event)}`;
    case 'stderr':
    case 'protocol':
      return event.text;
  }
}

export function fieldsOf(event: ActivityEvent): EventFields {
  return {
    agent: 'agent' in event ? event.agent : null,
    tool: 'tool' in event ? event.tool : null,
    outcome: 'outcome' in event ? event.outcome : null,
    ms: 'ms' in event ? event.ms : null,
    text: textOf(event),
    project: ('project' in event ? event.project : null) ?? parseServerId(event.server).project,
  };
}

/** Roughly the bytes that an event takes. The frequent kinds are not serialised for it. */
export function weightOf(event: ActivityEvent, payloads?: Payloads): number {
  if ('text' in event) return EVENT_WEIGHT + event.text.length;
  if (event.kind !== 'call') return JSON.stringify(event).length;
  return (
    EVENT_WEIGHT +
    (event.error?.length ?? 0) +
    (payloads ? payloads.arguments.length + payloads.result.length : 0)
  );
}
