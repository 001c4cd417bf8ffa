import { expect, test } from 'vitest';
import { launchApp } from '../support/desktop';

test('a main process that is busy collecting garbage still answers every evaluation', async () => {
  const { electron } = await launchApp();
  await electron.evaluate(() => {
    const churn = () => {
      for (const end = Date.now() + 100; Date.now() < end;) globalThis.litter = new Array(1_000_000).fill(0);
    };
    setInterval(churn, 1);
  });
  for (let number = 0; number < 10; number++)
    expect(await electron.evaluate((_, sent) => sent, number)).toBe(number);
});
