import type { Launch } from '#shared/agents';

/** `talaria` is how the command is run for this home. */
export function bridgeLaunch(talaria: Launch, agent: string, server?: string): Launch {
  const only = server === undefined ? [] : [`--server=${server}`];
  return { ...talaria, args: [...talaria.args, 'stdio', '--agent', agent, ...only] };
}
