import { useEffect, type ReactNode } from 'react';
import { create } from 'zustand';
import type { OutputOf } from '#shared/contract/index';
import type { InstanceView, ServerView } from '#shared/server';
import { client } from '../../stores/client';
import { useFormat } from '../../ui/format';
import { Text } from '../../ui/layout';

const EVERY_MS = 5000;
// Long enough for the rows of a page to share one measurement.
const SOON_MS = 200;

const useMemory = create<ReadonlyMap<string, OutputOf<'servers.memory'>[number]>>(() => new Map());
let watchers = 0;
let timer: number | undefined;

function measureAfter(ms: number): void {
  window.clearTimeout(timer);
  if (watchers > 0) timer = window.setTimeout(() => void measure(), ms);
}

async function measure(): Promise<void> {
  if (watchers > 0 && !document.hidden) {
    const sizes = await client.call('servers.memory', {}).catch(() => []);
    useMemory.setState(new Map(sizes.map((size) => [size.server, size])), true);
  }
  measureAfter(EVERY_MS);
}

interface ServerMemoryProps {
  server: ServerView;
  /** Without it, all of them together. */
  instance?: InstanceView;
}

/** What a local server uses, with all that it started. The host measures only while one of these is in sight. */
export function ServerMemory({ server: { name, connection }, instance }: ServerMemoryProps): ReactNode {
  const format = useFormat();
  const size = useMemory((memory) => memory.get(name));
  const bytes = (instance ? size?.instances.find(({ id }) => id === instance.id) : size)?.bytes;
  const pid = (instance ?? connection)?.pid ?? null;

  useEffect(() => {
    if (pid === null) return;
    watchers++;
    if (watchers === 1 || !useMemory.getState().has(name)) measureAfter(SOON_MS);
    return () => {
      watchers--;
    };
  }, [name, pid]);

  return pid === null || bytes === undefined ? <Text tone="neutral">–</Text> : format.bytes(bytes);
}
