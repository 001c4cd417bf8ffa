import { useEffect, type ReactNode } from 'react';
import { create } from 'zustand';
import type { OutputOf } from '#shared/contract/index';
import type { InstanceView, ServerView } from '#shared/server';
import { client } from '../../stores/client';
import { useFormat } from '../../ui/format';
import { Text } from '../../ui/layout';

const EVERY_MS = 5000;
// Long enough for the parts of a page to share one measurement.
const SOON_MS = 200;

type Sizes = ReadonlyMap<string, OutputOf<'servers.memory'>[number]>;

const useMemory = create<Sizes>(() => new Map());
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

/** What each local server uses, with all that it started. The host measures only while one of `servers` is in sight. */
export function useMemoryOf(servers: ServerView[]): Sizes {
  const running = servers.flatMap(({ instances }) => instances.flatMap(({ pid }) => pid ?? [])).join();
  useEffect(() => {
    if (running === '') return;
    watchers++;
    measureAfter(SOON_MS);
    return () => {
      watchers--;
    };
  }, [running]);
  return useMemory();
}

interface ServerMemoryProps {
  server: ServerView;
  /** Without it, all of them together. */
  instance?: InstanceView;
}

export function ServerMemory({ server, instance }: ServerMemoryProps): ReactNode {
  const format = useFormat();
  const size = useMemoryOf([server]).get(server.name);
  const bytes = (instance ? size?.instances.find(({ id }) => id === instance.id) : size)?.bytes;
  const pid = (instance ?? server.connection)?.pid ?? null;
  return pid === null || bytes === undefined ? <Text tone="neutral">–</Text> : format.bytes(bytes);
}
