import type { CallReply } from '#shared/contract/servers';

/** What Try it holds for one tool, resource or prompt, until the window closes. */
export interface Trial {
  /** The values of its form. */
  json?: string;
  /** The result of its last run, and the project that it ran in. */
  last?: { reply: CallReply; folder: string | undefined };
}

/** Of all results together. Past it, the oldest go and their arguments stay. */
const MOST_CHARACTERS = 32 * 2 ** 20;

/** The one that was used last comes last. */
const trials = new Map<string, Trial>();

export const trialKey = (server: string, entry: string): string => JSON.stringify([server, entry]);

export const trialOf = (key: string): Trial => trials.get(key) ?? {};

export function keepTrial(key: string, changes: Trial): void {
  const trial = { ...trialOf(key), ...changes };
  trials.delete(key);
  let length = trial.last?.reply.json.length ?? 0;
  for (const older of [...trials.values()].reverse()) {
    length += older.last?.reply.json.length ?? 0;
    if (length > MOST_CHARACTERS) older.last = undefined;
  }
  trials.set(key, trial);
}
