import { once } from 'node:events';
import type { Handlers } from '#shared/contract/declare';
import type { hostMethods } from '#shared/contract/host';
import { loadConfig } from '#core/config/load';
import { reportOf } from '#core/config/report';
import type { Host } from '../host';

export function hostHandlers(host: Host, handOver: () => Promise<void>): Handlers<typeof hostMethods> {
  const { feed, config, settings } = host;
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
      // First, so that a refusal leaves the setting as it was.
      if (changes.startAtLogin !== undefined) await host.services.setStartAtLogin(changes.startAtLogin);
      await settings.update(changes);
      if ('configPath' in changes) await host.relocate();
    },
    'config.check': async () => reportOf(await loadConfig(config.current.location, host.sources)),
    'config.reload': async () => reportOf(await host.reload()),
    async 'config.useSamples'({ on }) {
      host.choice.useSamples = on;
      await host.relocate();
    },
  };
}
