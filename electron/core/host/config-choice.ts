import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ConfigLocation } from '#shared/config';
import type { AppContext } from '#core/apps/apps';
import { expandHome, ownConfigPath } from '#core/config/locate';
import type { HostOptions, HostServices } from './host-services';
import { writeSamples } from './samples';
import type { SettingsStore } from '#core/storage/settings-store';
import { HermesConfigs } from '#core/hermes/configs';

interface Candidates extends Pick<AppContext, 'env' | 'userHome'> {
  /** `--config`. */
  flag?: string;
  /** The file chosen in Settings. */
  chosen: string | null;
  talariaHome: string;
  /** The config of the Hermes profile that this home goes by. It need not exist. */
  hermes: string;
  /** Hermes's config, if Hermes is connected. */
  takenFrom?: string;
}

export function locateConfig(candidates: Candidates): ConfigLocation {
  const { flag, env, chosen, userHome, talariaHome, hermes, takenFrom } = candidates;
  const own = { path: ownConfigPath(talariaHome), origin: 'talaria' } as const;
  if (flag) return { path: resolve(expandHome(flag, userHome)), origin: 'flag' };
  if (takenFrom) return { ...own, takenFrom };
  if (env.HERMES_HOME) return { path: hermes, origin: 'hermes-home' };
  if (chosen) return { path: resolve(expandHome(chosen, userHome)), origin: 'settings' };
  return existsSync(hermes) ? { path: hermes, origin: 'hermes' } : own;
}

/** Which config file the host should be running. */
export class ConfigChoice {
  readonly hermes: HermesConfigs;
  useSamples: boolean;

  constructor(
    private readonly services: HostServices,
    private readonly options: HostOptions,
    private readonly settings: SettingsStore,
  ) {
    this.hermes = new HermesConfigs(services, settings);
    this.useSamples = options.samples ?? false;
  }

  async locate(): Promise<ConfigLocation> {
    const { env, userHome, home } = this.services;
    if (this.useSamples) return writeSamples(home);
    const { followedPath, takenFrom } = this.hermes;
    const location = locateConfig({
      takenFrom,
      flag: this.options.configFlag,
      env,
      chosen: this.settings.current.configPath,
      userHome,
      talariaHome: home,
      hermes: followedPath,
    });
    if (location.path === followedPath) await this.hermes.keep(followedPath);
    return location;
  }
}
