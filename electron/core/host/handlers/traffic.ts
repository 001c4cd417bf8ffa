import { once } from 'node:events';
import type { Handlers } from '#shared/contract/declare';
import type { trafficMethods } from '#shared/contract/traffic';
import type { Host } from '../host';

export function trafficHandlers({ fleet, traffic }: Host): Handlers<typeof trafficMethods> {
  /** An entry that cannot be read yet may be mended while it is watched. */
  const known = (name: string): string => (fleet.entryOf(name) ? name : fleet.get(name).id);
  return {
    async 'traffic.watch'({ name }, { report, signal }) {
      const stop = traffic.watch(known(name));
      const cancelled = once(signal, 'abort');
      report(null);
      await cancelled;
      stop();
    },
    'traffic.read': ({ name, after }) => traffic.read(name, after),
    'traffic.keep': ({ name, on }) => traffic.keep(known(name), on),
    'traffic.clear': ({ name }) => traffic.clear(name),
  };
}
