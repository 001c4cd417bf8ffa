import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { ConfigLocation } from '#shared/config';
import type { AppContext } from '#core/apps/apps';
import { ConnectionRecords } from '#core/apps/connect/records';
import { ownConfigPath } from '#core/config/locate';
import { activeConfigPath, isHermesConfig, plainConfigPath } from './profile';
import type { SettingsStore } from '#core/storage/settings-store';

/** A home gets these once it has run or edited a config. */
const SIGNS_OF_USE = ['catalogs', 'backups', 'connections.json', 'sign-ins.json', 'config.yaml'];

/** Which of Hermes's configs this home goes by, and how the config in use stands to Hermes. */
export class HermesConfigs {
  constructor(
    private readonly services: AppContext & { home: string },
    private readonly settings: SettingsStore,
  ) {}

  /** The config of Hermes's active profile, if it exists. */
  get activePath(): string | null {
    const path = activeConfigPath(this.services);
    return existsSync(path) ? path : null;
  }

  /** The same, if it is not the file in use and setting it as `hermesConfig` would make it so. */
  otherProfile({ path, origin, takenFrom }: ConfigLocation): string | null {
    const { activePath } = this;
    const followsHermes = !takenFrom && ['hermes', 'hermes-home', 'talaria'].includes(origin);
    return followsHermes && activePath !== path ? activePath : null;
  }

  /** Whether Hermes starts servers from this file too. */
  isShared({ path, origin }: ConfigLocation): boolean {
    if (origin === 'hermes-home' || isHermesConfig(path, this.services)) return true;
    const { activePath } = this;
    return activePath !== null && existsSync(path) && realpathSync(activePath) === realpathSync(path);
  }

  /** Hermes's config, if Hermes is connected. */
  get takenFrom(): string | undefined {
    return new ConnectionRecords(this.services.home).of('hermes')?.path;
  }

  /** Notes that this profile's config is in use, so that the home stays with it. */
  async keep(path: string): Promise<void> {
    if ([plainConfigPath(this.services), this.settings.current.hermesConfig].includes(path)) return;
    // A home that cannot be written to has nothing stored that another profile would set aside.
    await this.settings.update({ hermesConfig: path }).catch(() => undefined);
  }

  /** Pins and sign-ins belong to a file, so a home keeps the one that it has used when Hermes turns to another. */
  get followedPath(): string {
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
