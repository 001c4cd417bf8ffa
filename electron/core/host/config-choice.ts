import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ConfigLocation } from '#shared/config';
import { ConnectionRecords } from '#core/apps/connect/records';
import { expandHome, ownConfigPath } from '#core/config/locate';
import { findHermesConfig, hermesConfigPath, type Machine } from '#core/hermes/profile';
import type { HostOptions, HostServices } from './host-services';
import { writeSamples } from './samples';
import type { SettingsStore } from '#core/storage/settings-store';

interface Candidates extends Machine {
  /** `--config`. */
  flag?: string;
  /** The file chosen in Settings. */
  chosen: string | null;
  talariaHome: string;
  /** Hermes's config, if Hermes is connected. */
  takenFrom?: string;
}

export function locateConfig(candidates: Candidates): ConfigLocation {
  const { flag, env, chosen, userHome, talariaHome, takenFrom } = candidates;
  const own = { path: ownConfigPath(talariaHome), origin: 'talaria' } as const;
  if (flag) return { path: resolve(expandHome(flag, userHome)), origin: 'flag' };
  if (takenFrom) return { ...own, takenFrom };
  if (env.HERMES_HOME) return { path: hermesConfigPath(candidates), origin: 'hermes-home' };
  if (chosen) return { path: resolve(expandHome(chosen, userHome)), origin: 'settings' };
  const hermes = findHermesConfig(candidates);
  return hermes ? { path: hermes, origin: 'hermes' } : own;
}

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

  /** Whether Hermes starts servers from this file too. */
  isShared({ path, origin }: ConfigLocation): boolean {
    if (origin === 'hermes-home') return true;
    const { hermesPath } = this;
    return hermesPath !== null && existsSync(path) && realpathSync(hermesPath) === realpathSync(path);
  }

  async locate(): Promise<ConfigLocation> {
    const { env, userHome, home } = this.services;
    if (this.useSamples) return writeSamples(home);
    return locateConfig({
      takenFrom: new ConnectionRecords(home).of('hermes')?.path,
      flag: this.options.configFlag,
      env,
      chosen: this.settings.current.configPath,
      userHome,
      talariaHome: home,
    });
  }
}
