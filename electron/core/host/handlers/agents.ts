import type { agentMethods } from '#shared/contract/agents';
import type { Handlers } from '#shared/contract/declare';
import { bridgeLaunch } from '#core/agents/bridge-launch';
import { agentViews } from '#core/agents/views';
import type { Host } from '../host';

export function agentHandlers(host: Host): Handlers<typeof agentMethods> {
  const { agents } = host;
  return {
    async 'agents.list'() {
      await agents.reload();
      return agentViews(agents, host.fleet, host.config.current);
    },
    'agents.add': async (agent) => ({
      name: agent.name,
      url: host.gatewayUrl,
      token: await agents.add(agent),
    }),
    'agents.update': ({ name, ...rights }) => agents.update(name, rights),
    'agents.newToken': async ({ name }) => ({ name, url: host.gatewayUrl, token: await agents.renew(name) }),
    'agents.remove': async ({ name }) =>
      (await import('#core/apps/connect/index')).revokeAgent(name, await host.connectParts()),
    'agents.bridge': ({ name }) => bridgeLaunch(host.services.talariaCommand(), name),
  };
}
