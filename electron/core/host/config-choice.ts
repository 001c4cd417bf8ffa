import type { ConfigLocation } from '#shared/config';
import { ConnectionRecords } from '#core/apps/connect/records';
import { findHermesConfig, locateConfig } from '#core/config/locate';
import type { HostOptions, HostServices } from './host-services';
import { writeSamples } from './samples';
import type { SettingsStore } from '#core/storage/settings-store';

/** Which config file the host should be running. */
export class ConfigChoice {
  useSamples: boolean;

  constructor(
    private readonly services: HostServices,
    private readonly options: HostOptions,
    private readonly settings: SettingsStore,
  ) {
    this.useSamples = options.samples ?? false;
  }

  get hermesPath(): string | null {
    return findHermesConfig(this.services);
  }

  async locate(): Promise<ConfigLocation> {
    const { env, userHome, home } = this.services;
    if (this.useSamples) return writeSamples(home);
    const chosen = this.settings.current.configPath;
    const hermesProfile = new ConnectionRecords(home).of('hermes')?.path;
    return locateConfig({
      hermesProfile,
      flag: this.options.configFlag,
      env,
      chosen,
      userHome,
      talariaHome: home,
    });
  }
}
