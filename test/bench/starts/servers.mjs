// The six reference servers of the `sessions` part, and the two best known of its others.
import { SERVERS } from '../sessions/servers.mjs';

const { filesystem, memory, thinking, everything, github, postgres, playwright, notion } = SERVERS;

export const STARTED = {
  // A server for the whole machine is offered no roots.
  filesystem: { ...filesystem, args: ['.'] },
  memory,
  thinking,
  everything,
  github,
  postgres,
  playwright,
  notion,
};
