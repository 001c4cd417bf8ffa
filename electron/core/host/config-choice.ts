import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ConfigLocation } from '#shared/config';
import type { AppContext } from '#core/apps/apps';
import { ConnectionRecords } from '#core/apps/connect/records';
import { expandHome, ownConfigPath } from '#core/config/locate';
import { activeConfigPath, isHermesConfig, plainConfigPath } from '#core/hermes/profile';
import type { HostOptions, HostServices } from './host-services';
import { writeSamples } from './samples';
import type { SettingsStore } from '#core/storage/settings-store';

/** A home gets these once it has run or edited a config. */
const SIGNS_OF_USE = ['catalogs', 'backups', 'connections.json', 'sign-ins.json', 'config.yaml'];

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
  useSamples: boolean;

  constructor(
    private readonly services: HostServices,
    private readonly options: HostOptions,
    private readonly settings: SettingsStore,
  ) {
    this.useSamples = options.samples ?? false;
  }

  /** The config of Hermes's active profile, if it exists. */
  get hermesPath(): string | null {
    const path = activeConfigPath(this.services);
    return existsSync(path) ? path : null;
  }

  /** The same, if it is not the file in use and setting it as `hermesConfig` would make it so. */
  otherProfile({ path, origin, takenFrom }: ConfigLocation): string | null {
    const { hermesPath } = this;
    const followsHermes = !takenFrom && ['hermes', 'hermes-home', 'talaria'].includes(origin);
    return followsHermes && hermesPath !== path ? hermesPath : null;
  }

  /** Whether Hermes starts servers from this file too. */
  isShared({ path, origin }: ConfigLocation): boolean {
    if (origin === 'hermes-home' || isHermesConfig(path, this.services)) return true;
    const { hermesPath } = this;
    return hermesPath !== null && existsSync(path) && realpathSync(hermesPath) === realpathSync(path);
  }

  async locate(): Promise<ConfigLocation> {
    const { env, userHome, home } = this.services;
    if (this.useSamples) return writeSamples(home);
    const hermes = this.followedProfile();
    const location = locateConfig({
      takenFrom: new ConnectionRecords(home).of('hermes')?.path,
      flag: this.options.configFlag,
      env,
      chosen: this.settings.current.configPath,
      userHome,
      talariaHome: home,
      hermes,
    });
    const known = [plainConfigPath(this.services), this.settings.current.hermesConfig];
    // A home that cannot be written to has nothing stored that another profile would set aside.
    if (location.path === hermes && !known.includes(hermes))
      await this.settings.update({ hermesConfig: hermes }).catch(() => undefined);
    return location;
  }

  /** Pins and sign-ins belong to a file, so a home keeps the one that it has used when Hermes turns to another. */
  private followedProfile(): string {
    const { services } = this;
    const { hermesConfig: kept } = this.settings.current;
    if (kept !== null && isHermesConfig(kept, services) && existsSync(kept)) return kept;
    const plain = plainConfigPath(services);
    const isUsed = SIGNS_OF_USE.some((name) => existsSync(join(services.home, name)));
    return isUsed && [plain, ownConfigPath(services.home)].some((path) => existsSync(path))
      ? plain
      : activeConfigPath(services);
  }
}
