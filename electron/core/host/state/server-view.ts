import type { Problem, ServerConfig } from '#shared/config';
import { failure } from '#shared/failure';
import { mapValues, say } from '#shared/message';
import { NO_SAMPLING } from '#shared/sampling';
import type { ServerStatus, ServerView } from '#shared/server';
import { scrubFailure } from '#core/activity/scrub-event';
import { redact } from '#core/config/report';
import type { Scrubber } from '#core/secrets/scrubber';
import type { ManagedServer } from '#core/servers/managed-server';
import type { StateSources } from './state-sources';

function targetOf(config: ServerConfig): string {
  if (config.transport !== 'stdio') return config.url;
  return [config.command, ...config.args].map((word) => (/^\S+$/.test(word) ? word : `"${word}"`)).join(' ');
}

function scrubStatus(scrubber: Scrubber, status: ServerStatus): ServerStatus {
  if ('failure' in status) return { ...status, failure: scrubFailure(scrubber, status.failure) };
  if (!('retry' in status) || !status.retry) return status;
  return { ...status, retry: { ...status.retry, after: scrubFailure(scrubber, status.retry.after) } };
}

export function viewOf(
  server: ManagedServer,
  { fleet: { catalog }, scrubber, sampler, auth }: StateSources,
): ServerView {
  const { name, entry, link, listing } = server;
  const scrub = (text: string): string => scrubber.scrub(text);
  const tools = catalog.toolsOf(name);
  const exposed = tools.filter(({ withheld }) => !withheld);
  const connection = link.supervisor.connection?.view ?? null;
  const ownFailures = server.ownFailures.map(({ agent, failure: { summary, nextStep } }) =>
    say('calls:own.failed', { agent, reason: [summary, nextStep] }),
  );
  return {
    name,
    status: scrubStatus(scrubber, server.status),
    since: server.since,
    transport: connection?.transport ?? entry.config.transport,
    target: scrub(targetOf(redact(entry.written))),
    connection: connection && { ...connection, serverName: scrub(connection.serverName) },
    breaker: server.breaker.view,
    lifespan: {
      lazy: entry.config.lazy,
      idleSeconds: entry.config.idle_timeout_seconds,
      maxSeconds: entry.config.max_lifetime_seconds,
      next: link.nextEnd,
    },
    auth: auth.view(name, entry.config),
    malware: server.malware,
    tools: {
      exposed: exposed.length,
      total: tools.length,
      tokens: exposed.reduce((sum, { tokens }) => sum + tokens, 0),
      findings: tools.reduce((sum, { findings }) => sum + findings.length, 0),
      held: listing.heldNames.size,
      stored: tools.length > 0 && !connection,
    },
    alwaysAllowed: [...listing.pins.allowed],
    notes: [...ownFailures, ...catalog.notesOf(name), ...listing.notes].map((note) => mapValues(note, scrub)),
    stats: server.tally.view,
    sampling: sampler.view(name, entry.written.sampling),
  };
}

/** An entry that could not be read still gets a row, so that it never vanishes without a cause. */
export function viewOfBroken(name: string, { line, message, phrase }: Problem, since: number): ServerView {
  const cause = { ...failure('invalid-entry', { line }), summary: { message, phrase } };
  return {
    name,
    status: { state: 'failed', failure: cause, retryAt: null },
    since,
    transport: null,
    target: '',
    connection: null,
    breaker: { state: 'closed', failures: 0, threshold: 0, probeAt: null },
    lifespan: { lazy: false, idleSeconds: null, maxSeconds: null, next: null },
    auth: null,
    malware: null,
    tools: { exposed: 0, total: 0, tokens: 0, findings: 0, held: 0, stored: false },
    alwaysAllowed: [],
    notes: [],
    stats: { calls: 0, errors: 0, p50: null, p95: null, recent: [] },
    sampling: NO_SAMPLING,
  };
}
