export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(Math.floor(share * values.length), values.length - 1)];

export const median = (values) => percentile(values, 0.5);

export const rounded = (value) => Number(value.toPrecision(3));

/** How long each of `count` runs of `work` took, with `atOnce` of them under way at any moment. */
export async function timesOf(work, count, atOnce = 1) {
  const times = [];
  const worker = async () => {
    while (count-- > 0) {
      const start = performance.now();
      await work();
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return times;
}

/**
 * Runs the cases in turns, forwards and backwards, so that a busy moment does not fall on one alone.
 * Answers each case's median of each figure. A figure is `Infinity` when its measurement failed.
 */
export async function inRounds(rounds, cases) {
  const runs = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = 1; round <= rounds; round++) {
    const inOrder = Object.entries(cases);
    for (const [name, measure] of round % 2 ? inOrder : inOrder.toReversed()) {
      console.error(`Round ${round} of ${rounds}: ${name}`);
      runs[name].push(await measure());
    }
  }
  const mediansOf = (taken) =>
    Object.fromEntries(
      Object.keys(taken[0]).map((figure) => [figure, median(taken.map((run) => run[figure]))]),
    );
  return Object.fromEntries(Object.entries(runs).map(([name, taken]) => [name, mediansOf(taken)]));
}
