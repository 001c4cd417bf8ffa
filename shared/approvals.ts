import type { Message } from './message';

/** A call that waits for the user. */
export interface PendingCall {
  id: number;
  server: string;
  tool: string;
  description: string;
  agent: string;
  project: string | null;
  /** JSON text, with known secrets masked. */
  arguments: string;
  hasSecrets: boolean;
  /** How many characters of the arguments are not in `arguments`. */
  omitted: number;
  expiresAt: number;
}

export interface ApprovalsView {
  /** The oldest few. */
  calls: PendingCall[];
  waiting: number;
}

export const DECISIONS = ['once', 'always', 'deny'] as const;
export type Decision = (typeof DECISIONS)[number];

/** A server's command that waits for approval before it runs. */
export interface HeldCommand {
  /** Stands for the exact command. */
  pin: string;
  risks: Message[];
  /** The command line, then its variables and its folder. */
  lines: string[];
}
