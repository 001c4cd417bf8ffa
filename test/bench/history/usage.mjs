import { importSource } from './homes.mjs';

const { createHistoryStore } = await importSource('electron/node/history/sqlite-store.ts');
const servers = Array.from({ length: 10 }, (_, index) => ({ id: `server${index}`, isOn: true }));

/** The figures of Servers and Tools: counted from the events once, and then read after a restart. */
export async function measureUsage({ home }, round) {
  async function read() {
    const store = createHistoryStore(home);
    const [start, now] = [performance.now(), Date.now()];
    // Another `after` than the last has everything counted again, as at the first reading.
    await store.usage(
      { servers, after: round, from: now - 30 * 86_400_000, now },
      new AbortController().signal,
    );
    const ms = performance.now() - start;
    await store.close();
    return ms;
  }
  return { 'first reading, ms': await read(), 'after a restart, ms': await read() };
}
