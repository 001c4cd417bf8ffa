import pLimit from 'p-limit';
import type { ImportPreview } from '#shared/import';
import type { AppContext } from '../apps/apps';
import type { Clock } from '../clock';
import { SecretPlaces } from '../secrets/secret-places';
import type { StoredSecrets } from '../secrets/stored-secrets';
import { ConfigWriter } from './config-writer';
import { Forms, type FormParts } from './forms';
import { previewImport, type ImportSource } from './import-preview';
import { Masks } from './masks';
import { SecretKeeper } from './secret-keeper';

export interface EditingNeeds extends Pick<FormParts, 'config' | 'sources' | 'scrubber'> {
  services: AppContext & { home: string; clock: Clock };
  choice: { hermesPath: string | null };
  storedSecrets: StoredSecrets;
}

/** Every way of changing the config and its secrets. A host loads this at the first edit. */
export interface Editing extends Pick<FormParts, 'writer' | 'inTurn'> {
  forms: Forms;
  secrets: SecretKeeper;
  previewImport: (source: ImportSource) => Promise<ImportPreview>;
}

export function createEditing(needs: EditingNeeds): Editing {
  const { config, sources, scrubber, services, choice, storedSecrets } = needs;
  const writer = new ConfigWriter(config, () => choice.hermesPath, services.home, services.clock);
  const parts: FormParts = {
    config,
    sources,
    scrubber,
    writer,
    masks: new Masks(),
    places() {
      const usual = writer.isHermesFile ? 'env-file' : 'keychain';
      return new SecretPlaces(config.current.location, usual, storedSecrets, sources, services.clock);
    },
    inTurn: pLimit(1),
  };
  return {
    writer,
    inTurn: parts.inTurn,
    forms: new Forms(parts),
    secrets: new SecretKeeper(parts, storedSecrets),
    previewImport: (source) => previewImport(source, services, parts),
  };
}
