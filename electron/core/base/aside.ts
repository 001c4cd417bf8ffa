import { setImmediate as nextTurn } from 'node:timers/promises';

// Two ways to do long work without keeping calls waiting.

/**
 * Runs a pure function of texts, in another thread if they are long. Only plain data goes in and comes out,
 * and the function must be one of `TEXT_JOBS`.
 */
export type Aside = <Input extends unknown[], Output>(
  job: (...input: Input) => Output,
  ...input: Input
) => Promise<Output>;

/** For where no call can be waiting. */
export const inPlace: Aside = (job, ...input) => new Promise((resolve) => resolve(job(...input)));

const ITEMS_PER_TURN = 20;

/** Lets waiting input in after every few items, which awaiting a settled promise does not. */
export async function* inSlices<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let count = 0;
  for (const item of items) {
    yield item;
    if (++count % ITEMS_PER_TURN === 0) await nextTurn();
  }
}
