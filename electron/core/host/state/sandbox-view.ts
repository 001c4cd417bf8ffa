import type { Message } from '#shared/message';
import { mapRules } from '#shared/sandbox';
import type { SandboxView } from '#shared/sandbox-view';
import { whyUnconfinedInHermes } from '#core/hermes/sandbox';
import { allowsHost } from '#core/sandbox/hosts';
import { networkOf } from '#core/sandbox/network-gate';
import type { ServerDefinition } from '#core/servers/definition';
import type { StateSources } from './state-sources';

export function bypassOf(
  { origin, name, entry }: ServerDefinition,
  { config, choice }: StateSources,
): Message | null {
  if (origin.project !== null) return null;
  return whyUnconfinedInHermes(
    config.current,
    (location) => choice.hermes.isShared(location),
    name,
    entry.written,
  );
}

export function sandboxViewOf(server: ServerDefinition, sources: StateSources): SandboxView | null {
  const { written, config } = server.entry;
  if (written.transport !== 'stdio' || !written.sandbox) return null;
  const scrubbed = (rules: string[]): string[] => rules.map((rule) => sources.scrubber.scrubKnown(rule));
  return {
    rules: mapRules(written.sandbox, scrubbed),
    reached: server.hosts.reached,
    // One that has been allowed since is kept, and comes back if that is undone.
    refused: server.hosts.refused.filter(
      ({ host, port, rule, isPublic }) =>
        rule === null || !allowsHost(networkOf(config), host, port, isPublic),
    ),
    bypassed: bypassOf(server, sources),
  };
}
