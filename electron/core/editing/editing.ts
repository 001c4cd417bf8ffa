import pLimit from 'p-limit';
import type { Aside } from '#core/base/aside';
import type { Clock } from '#core/base/clock';
import type { LoadedConfig } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { StoredSecrets } from '#core/secrets/stored-secrets';
import type { ConfigLocation } from '#shared/config';
import { ConfigWriter } from './config-writer';
import type { EditedConfig, EditedProjects } from './edited-config';
import { ConfigFiles, type FormParts } from './config-files';
import { Forms } from './forms';
import { SecretMarks } from './secrets/marks';
import { Masks } from './secrets/masks';
import { SecretKeeper } from './secrets/secret-keeper';
import { SecretPlaces } from './secrets/secret-places';

export interface EditingNeeds extends Pick<FormParts, 'sources' | 'scrubber'> {
  config: ConfigStore;
  services: { home: string; clock: Clock; aside: Aside };
  storedSecrets: StoredSecrets;
}

/** Every way of changing the config, projects' files and their secrets. */
export interface Editing extends FormParts {
  files: ConfigFiles;
  forms: Forms;
  secrets: SecretKeeper;
  marks: SecretMarks;
}

/** `isShared` says whether another program starts servers from a file too. */
export function createEditing(
  needs: EditingNeeds,
  projects: EditedProjects,
  isShared: (location: ConfigLocation) => boolean,
): Editing {
  const { sources, scrubber, services, storedSecrets } = needs;
  const everyEntry = (): LoadedConfig['entries'] =>
    new Map([...needs.config.current.entries, ...projects.entries()]);
  const common = {
    sources,
    scrubber,
    aside: services.aside,
    everyEntry,
    masks: new Masks(),
    inTurn: pLimit(1),
  };

  function partsFor(config: EditedConfig): FormParts {
    const writer = new ConfigWriter(config, isShared, services);
    const places = (): SecretPlaces => {
      const usual = writer.isSharedFile ? 'env-file' : 'keychain';
      return new SecretPlaces(config.current.location, usual, storedSecrets, sources, services.clock);
    };
    return { ...common, config, writer, places };
  }

  const parts = partsFor(needs.config);
  const files = new ConfigFiles(parts, needs.config, projects, partsFor);
  const secrets = new SecretKeeper({ ...parts, config: needs.config }, storedSecrets);
  return { ...parts, files, forms: new Forms(files), secrets, marks: new SecretMarks(files) };
}
