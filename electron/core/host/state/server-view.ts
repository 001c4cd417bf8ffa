import { resolve } from 'node:path';
import type { Problem, ServerConfig } from '#shared/config';
import { failure } from '#shared/failure';
import { mapValues } from '#shared/message';
import { NO_SAMPLING } from '#shared/sampling';
import { failureOf, type InstanceView, type ServerStatus, type ServerView } from '#shared/server';
import { parseServerId } from '#shared/server-id';
import { scrubFailure } from '#core/activity/scrub-event';
import { loosenedChecks } from '#core/auth/loosened';
import { redact } from '#core/config/report';
import { whyOffInHermes } from '#core/hermes/toolsets';
import type { Scrubber } from '#core/secrets/scrubber';
import type { ServerDefinition } from '#core/servers/definition';
import type { ServerInstance } from '#core/servers/instance';
import { workingFolder } from '#core/servers/placement';
import { packageOf } from '#core/servers/package-of';
import { sandboxViewOf } from './sandbox-view';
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

function viewOfInstance(
  { entry }: ServerDefinition,
  { id, place, status, since, supervisor, breaker }: ServerInstance,
  { scrubber, services }: StateSources,
): InstanceView {
  const isLocal = entry.config.transport === 'stdio';
  return {
    id,
    project: place.project,
    agent: place.session?.name ?? null,
    folder: isLocal
      ? scrubber.scrubKnown(resolve(services.userHome, workingFolder(entry, place) ?? ''))
      : null,
    status: scrubStatus(scrubber, status),
    since,
    pid: supervisor.connection?.view.pid ?? null,
    breaker: breaker.view,
  };
}

export function viewOf(server: ServerDefinition, sources: StateSources): ServerView {
  const { fleet, scrubber, sampler, auth } = sources;
  const { id, name, entry, leading, listing, origin } = server;
  const { scope, scope_inferred, transport } = entry.config;
  const reach = fleet.reachIn(origin.project);
  const { catalog } = reach;
  const scrub = (text: string): string => scrubber.scrub(text);
  const tools = catalog.toolsOf(name);
  const exposed = tools.filter(({ withheld }) => !withheld);
  const connection = leading.supervisor.connection?.view ?? null;
  const instances = server.instances.filter(
    (instance) =>
      instance.isUp || failureOf(instance.status) || (server.isLasting && instance === server.primary),
  );
  const breakers = server.instances.map(({ breaker }) => breaker.view);
  const isSharedByDefault = scope === 'machine' && scope_inferred && transport === 'stdio';
  return {
    name: id,
    label: name,
    project: origin.project,
    scope,
    instances: instances.map((instance) => viewOfInstance(server, instance, sources)),
    sharedBy: isSharedByDefault && server.calledFrom.size > 1 ? [...server.calledFrom] : [],
    offInHermes:
      entry.config.enabled && origin.project === null
        ? whyOffInHermes(sources.config.current.root, name)
        : null,
    status: scrubStatus(scrubber, server.status),
    since: server.log.since,
    transport: connection?.transport ?? entry.config.transport,
    target: scrub(targetOf(redact(entry.written))),
    connection: connection && { ...connection, serverName: scrub(connection.serverName) },
    // The row shows any instance's breaker that is not closed.
    breaker: breakers.find(({ state }) => state !== 'closed') ?? leading.breaker.view,
    lifespan: {
      lazy: entry.config.lazy || !server.isLasting,
      idleSeconds: entry.config.idle_timeout_seconds,
      maxSeconds: entry.config.max_lifetime_seconds,
      next: leading.nextEnd,
    },
    auth: auth.view(id, entry.config),
    loosened: loosenedChecks(entry.config).map(({ key, effect }) => ({
      key,
      effect: mapValues(effect, scrub),
    })),
    malware: server.malware,
    package: packageOf(server, sources.packages),
    isInstalling: server.instances.some(({ isInstalling }) => isInstalling),
    sandbox: sandboxViewOf(server, sources),
    tools: {
      exposed: exposed.length,
      total: tools.length,
      tokens: exposed.reduce((sum, { tokens }) => sum + tokens, reach.instructionTokensOf(name)),
      findings: tools.reduce((sum, { findings }) => sum + findings.length, 0),
      held: server.held.length,
      stored: tools.length > 0 && !connection,
    },
    alwaysAllowed: listing.pins.allowedNames,
    notes: [...catalog.notesOf(name), ...listing.notes].map((note) => mapValues(note, scrub)),
    stats: server.tally.view,
    sampling: sampler.view(id, entry.written.sampling),
  };
}

/** An entry that could not be read still gets a row, so that it never vanishes without a cause. */
export function viewOfBroken(name: string, { line, message, phrase }: Problem, since: number): ServerView {
  const cause = { ...failure('invalid-entry', { line }), summary: { message, phrase } };
  const { name: label, project } = parseServerId(name);
  return {
    name,
    label,
    project,
    scope: project === null ? 'machine' : 'project',
    instances: [],
    sharedBy: [],
    offInHermes: null,
    status: { state: 'failed', failure: cause, retryAt: null },
    since,
    transport: null,
    target: '',
    connection: null,
    breaker: { state: 'closed', failures: 0, threshold: 0, probeAt: null },
    lifespan: { lazy: false, idleSeconds: null, maxSeconds: null, next: null },
    auth: null,
    loosened: [],
    malware: null,
    package: null,
    isInstalling: false,
    sandbox: null,
    tools: { exposed: 0, total: 0, tokens: 0, findings: 0, held: 0, stored: false },
    alwaysAllowed: [],
    notes: [],
    stats: { calls: 0, errors: 0, p50: null, p95: null, recent: [] },
    sampling: NO_SAMPLING,
  };
}
