import type { AgentAccess } from '#shared/agents';
import type { agentMethods } from '#shared/contract/agents';
import type { Handlers } from '#shared/contract/declare';
import { bridgeLaunch } from '#core/agents/bridge-launch';
import { agentViews } from '#core/agents/views';
import type { Host } from '../host';

export function agentHandlers(host: Host): Handlers<typeof agentMethods> {
  const { agents } = host;
  const accessOf = (name: string, token: string): AgentAccess => {
    const { url, remoteUrls } = host.address;
    return { name, url, ...(remoteUrls.length > 0 && { remote_urls: remoteUrls }), token };
  };
  return {
    async 'agents.list'() {
      await agents.reload();
      return agentViews(agents, host.fleet, host.config.current);
    },
    'agents.add': async (agent) => accessOf(agent.name, await agents.add(agent)),
    'agents.update': ({ name, ...rights }) => agents.update(name, rights),
    'agents.newToken': async ({ name }) => accessOf(name, await agents.renew(name)),
    'agents.remove': async ({ name }) => (await host.apps()).revokeAgent(name),
    'agents.bridge': ({ name }) => bridgeLaunch(host.services.talariaCommand(), name),
  };
}
