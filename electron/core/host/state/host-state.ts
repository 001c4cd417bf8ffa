import { keysOf } from '#shared/keys-of';
import type { ServerView } from '#shared/server';
import type { Slices } from '#shared/state';
import type { Emitter } from '#core/base/emitter';
import { agentViews } from '#core/agents/views';
import { profileOf } from '#core/config/locate';
import type { StateSources } from './state-sources';
import { viewOf, viewOfBroken } from './server-view';
import { StateFeed } from './state-feed';

export function identityOf(host: StateSources): Slices['host'] {
  const { services } = host;
  return {
    version: services.version,
    pid: services.pid,
    home: services.home,
    desktop: host.options.mode === 'desktop',
    settled: host.startUp.isSettled,
    tokenStoreOverride: services.env.TALARIA_TOKEN_STORE || null,
    isRegistryOverridden: Boolean(services.env.TALARIA_REGISTRY_URL),
  };
}

function slicesOf(host: StateSources): Slices {
  const { fleet } = host;
  const { location, exists, version, parses, problems } = host.config.current;
  const active = host.choice.hermes.activePath;
  const hermesPath = active === profileOf(location) ? null : active;
  const reach = fleet.reachIn(null);
  const { exposed } = reach.catalog;
  const instructionTokens = reach.names.reduce((sum, name) => sum + reach.instructionTokensOf(name), 0);
  const serverNames = fleet.ids;
  return {
    host: identityOf(host),
    settings: host.settings.current,
    config: {
      ...location,
      exists,
      version,
      parses,
      problems,
      hermesPath,
      otherProfile: host.choice.hermes.otherProfile(location),
    },
    serverNames,
    catalog: {
      revision: fleet.revision,
      tools: exposed.length,
      tokens: exposed.reduce((sum, tool) => sum + tool.tokens, instructionTokens),
    },
    gateway: host.address.view,
    projects: host.projects.views,
    agents: agentViews(host.agents, fleet, host.config.current),
    sessions: host.gateway.sessionViews,
    approvals: host.approvals.view,
    questions: host.questions.waiting,
    model: host.models.view,
    history: host.history.view,
    storageNotices: host.storageNotices.view,
  };
}

function serverOf(host: StateSources, name: string): ServerView | undefined {
  const server = host.fleet.find(name);
  if (server) return viewOf(server, host);
  const entry = host.fleet.entryOf(name);
  return entry && 'problem' in entry ? viewOfBroken(name, entry.problem, host.fleet.reconciledAt) : undefined;
}

/** The state that windows, the tray and commands see, and what makes each part of it stale. */
export function publishState(host: StateSources): StateFeed {
  const { fleet, agents } = host;
  const feed = new StateFeed(host.services.clock, {
    slices: () => slicesOf(host),
    server: (name) => serverOf(host, name),
  });

  const staleAfter: { [Name in keyof Slices]: Pick<Emitter<unknown[]>, 'on'>[] } = {
    host: [host.startUp.settled],
    settings: [host.settings.changed],
    config: [fleet.reconciled],
    serverNames: [fleet.reconciled],
    catalog: [fleet.catalogChanged],
    gateway: [host.address.changed],
    agents: [agents.changed, agents.lastCalls.changed, fleet.catalogChanged],
    projects: [host.projects.viewsChanged],
    sessions: [host.gateway.sessionsChanged],
    approvals: [host.approvals.changed],
    questions: [host.questions.changed],
    model: [host.models.changed, fleet.reconciled],
    history: [host.history.changed],
    storageNotices: [host.storageNotices.changed],
  };
  for (const slice of keysOf(staleAfter)) {
    for (const change of staleAfter[slice]) change.on(() => feed.sliceChanged(slice));
  }

  for (const change of [fleet.serverChanged, host.sampler.changed, host.auth.changed])
    change.on((name) => feed.serverChanged(name));
  // One server's new tool can take a name from any other.
  fleet.catalogChanged.on(() => feed.recheck(fleet.ids));
  // An entry that an edit left alone is the same object. The others must not wait their turn.
  const known = new WeakSet<object>();
  fleet.reconciled.on(() => {
    for (const name of fleet.ids) {
      const entry = fleet.entryOf(name);
      if (!entry || known.has(entry)) continue;
      known.add(entry);
      feed.serverChanged(name);
    }
  });
  host.activity.recorded.on((event) => {
    feed.happened(event);
    if (event.kind === 'call') feed.serverChanged(event.server);
  });
  return feed;
}
