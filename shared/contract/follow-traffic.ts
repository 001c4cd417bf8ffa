import type { TrafficBatch } from '../traffic';
import type { HostClient } from './client';

/** With the size of a batch, this bounds what a watcher costs the host, however much a server sends. */
const BATCH_EVERY_MS = 100;
/** A watcher that cannot keep up sees only samples anyway, so it leaves the busy host more time for calls. */
const WHILE_DROPPING_MS = 500;

/** Records a server's traffic, and hands over one batch after another, empty ones too. It ends by rejecting. */
export async function followTraffic(
  client: HostClient,
  name: string,
  onBatch: (batch: TrafficBatch) => void | Promise<void>,
  signal?: AbortSignal,
): Promise<never> {
  const done = new AbortController();
  const watching = { signal: AbortSignal.any(signal ? [signal, done.signal] : [done.signal]) };
  try {
    await new Promise((onProgress, reject) => {
      client.call('traffic.watch', { name }, { ...watching, onProgress }).catch(reject);
    });
    for (let after = 0; ;) {
      const batch = await client.call('traffic.read', { name, after }, watching);
      after = batch.reached;
      await onBatch(batch);
      const pause = batch.dropped > 0 ? WHILE_DROPPING_MS : BATCH_EVERY_MS;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } finally {
    done.abort();
  }
}
