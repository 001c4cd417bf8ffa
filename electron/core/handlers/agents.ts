import type { agentMethods } from '#shared/contract/agents';
import type { Handlers } from '#shared/contract/declare';
import type { Host } from '../host';

export function agentHandlers(host: Host): Handlers<typeof agentMethods> {
  return {
    'agents.add': async (agent) => ({
      name: agent.name,
      url: host.gatewayUrl,
      token: await host.agents.add(agent),
    }),
  };
}
