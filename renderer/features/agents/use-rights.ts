import { useState } from 'react';
import type { AgentView, Rights } from '#shared/agents';
import { client } from '../../stores/client';
import { toastError } from '../../stores/toasts';

const spelt = (rights: Rights): string =>
  JSON.stringify({ ...rights, toolsets: rights.toolsets?.toSorted() });

/** An agent's rights, and how to change them. A change shows at once, so that a quick second click builds on it. */
export function useRights(agent: AgentView): [Rights, (changes: Partial<Rights>) => void] {
  const { name, mode, max_name_length, allow, deny, read_only, projects } = agent;
  const toolsets = agent.toolsets && [...agent.servers, ...agent.unknownToolsets];
  const stored = { toolsets, mode, max_name_length, allow, deny, read_only, projects };
  const [wanted, setWanted] = useState<Rights | null>(null);
  if (wanted && spelt(wanted) === spelt(stored)) setWanted(null);
  const rights = wanted ?? stored;

  const update = (changes: Partial<Rights>): void => {
    setWanted({ ...rights, ...changes });
    client.call('agents.update', { name, ...changes }).catch((error: unknown) => {
      setWanted(null);
      toastError(error);
    });
  };
  return [rights, update];
}
