import type { ActivityEvent } from '../activity';
import { applyBatch, type Snapshot, type StateBatch } from '../state';
import type { HostClient } from './client';

/**
 * Keeps a copy of the host's state: one snapshot, then each batch in turn. A gap in the numbers refetches.
 * It runs until `signal` aborts or the host goes away, and then rejects.
 */
export function followState(
  client: HostClient,
  onChange: (snapshot: Snapshot, activity: ActivityEvent[]) => void,
  signal?: AbortSignal,
): Promise<never> {
  return new Promise((_, reject) => {
    let snapshot: Snapshot | null = null;
    let early: StateBatch[] = [];

    const refetch = async (): Promise<void> => {
      snapshot = null;
      snapshot = await client.call('state.snapshot', {}, { signal });
      onChange(snapshot, []);
      const waiting = early;
      early = [];
      waiting.forEach(receive);
    };

    const receive = (batch: StateBatch): void => {
      if (!snapshot) early.push(batch);
      else if (batch.sequence > snapshot.sequence + 1) {
        early.push(batch);
        refetch().catch(reject);
      } else {
        if (batch.sequence > snapshot.sequence) snapshot = applyBatch(snapshot, batch);
        onChange(snapshot, batch.activity);
      }
    };

    client.call('state.watch', {}, { signal, onProgress: receive }).catch(reject);
    refetch().catch(reject);
  });
}
