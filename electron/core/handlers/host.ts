import { once } from 'node:events';
import type { Handlers } from '#shared/contract/declare';
import type { hostMethods } from '#shared/contract/host';
import { loadConfig } from '../config/load';
import { reportOf } from '../config/report';
import type { Host } from '../host';
import { publishState } from '../state/host-state';

export function hostHandlers(host: Host, handOver: () => Promise<void>): Handlers<typeof hostMethods> {
  const { config, settings } = host;
  const feed = publishState(host);
  return {
    'state.snapshot': () => feed.snapshot(),
    async 'state.watch'(_, { report, signal }) {
      const stop = feed.batches.on(report);
      await once(signal, 'abort');
      stop();
    },
    'host.identify'() {
      const slices = feed.slices();
      return { host: slices.host, gateway: slices.gateway, configPath: slices.config.path };
    },
    'host.handOver': handOver,
    async 'settings.update'(changes) {
      await settings.update(changes);
      if ('configPath' in changes) await host.relocate();
    },
    'config.check': async () => reportOf(await loadConfig(config.current.location, host.sources)),
    'config.reload': async () => reportOf(await config.reload()),
    async 'config.useSamples'({ on }) {
      host.choice.useSamples = on;
      await host.relocate();
    },
  };
}
