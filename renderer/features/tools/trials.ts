import type { CallReply } from '#shared/contract/servers';
import { Kept, type KeptKey } from '../../stores/kept';

/** The result of a run, and the project that it ran in. */
interface Run {
  reply: CallReply;
  folder: string | undefined;
}

/** The values in the form of each tool, resource and prompt. */
export const TRIED_VALUES = new Kept<string | undefined>(undefined);
export const LAST_RUNS = new Kept<Run | undefined>(undefined);

/** Of all results together. Past it, the oldest go. */
const MOST_CHARACTERS = 32 * 2 ** 20;

export function keepRun(run: Run, at: KeptKey): void {
  LAST_RUNS.set(run, at);
  let length = run.reply.json.length;
  for (const { place, value } of LAST_RUNS.all().reverse().slice(1)) {
    length += value?.reply.json.length ?? 0;
    if (value && length > MOST_CHARACTERS) LAST_RUNS.set(undefined, place);
  }
}
