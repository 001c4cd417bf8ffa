import { once } from 'node:events';
import type { Handlers } from '#shared/contract/declare';
import type { hostMethods } from '#shared/contract/host';
import { TalariaError } from '#shared/errors';
import { loadConfig } from '#core/config/load';
import { expandHome } from '#core/config/locate';
import { refuseOtherAppsFile } from '#core/config/other-apps-file';
import { reportOf } from '#core/config/report';
import type { Host } from '../host';
import { identityOf } from '../state/host-state';

export type HandOver = (why: 'hand-over' | 'upgrade') => Promise<void>;

export function hostHandlers(host: Host, handOver: HandOver): Handlers<typeof hostMethods> {
  const { feed, config, settings } = host;
  /** The gateway lets go of its port to take another. */
  async function requireFree(port: number): Promise<void> {
    const gateway = host.address.view;
    if (gateway.state !== 'listening' || new URL(gateway.url).port === String(port)) return;
    const reason = await host.services.whyNotPort(port);
    if (reason) throw new TalariaError('unavailable', reason);
  }
  return {
    'state.snapshot': () => feed.snapshot(),
    async 'state.watch'(_, { report, signal }) {
      const stop = feed.batches.on(report);
      await once(signal, 'abort');
      stop();
    },
    'host.identify': () => ({
      host: identityOf(host),
      gateway: host.address.view,
      configPath: config.current.location.path,
      otherProfile: host.choice.hermes.otherProfile(config.current.location),
      isOutdated: host.services.wasReplaced(),
    }),
    'host.handOver': ({ toUpgrade }) => handOver(toUpgrade ? 'upgrade' : 'hand-over'),
    async 'settings.update'(changes) {
      // First, so that a refusal leaves the setting as it was.
      if (changes.port !== undefined) await requireFree(changes.port);
      if (changes.configPath)
        await refuseOtherAppsFile(expandHome(changes.configPath, host.services.userHome));
      if (changes.startAtLogin !== undefined) await host.services.setStartAtLogin(changes.startAtLogin);
      await settings.update(changes);
      if ('configPath' in changes || 'hermesConfig' in changes) await host.relocate();
      // An entry may have come to point at the gateway itself, or ceased to.
      if (['port', 'listen', 'allowHosts'].some((key) => key in changes))
        await Promise.all([config.reload(), host.projects.load()]);
    },
    'config.check': async () =>
      reportOf(await loadConfig(config.current.location, host.sources, host.services.aside, config.current)),
    'config.reload': async () => reportOf(await host.reload()),
    async 'config.useSamples'({ on }) {
      host.choice.useSamples = on;
      await host.relocate();
    },
  };
}
