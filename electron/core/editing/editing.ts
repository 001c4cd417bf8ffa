import pLimit from 'p-limit';
import type { ConfigLocation } from '#shared/config';
import type { Clock } from '#core/base/clock';
import { SecretPlaces } from './secrets/secret-places';
import type { StoredSecrets } from '#core/secrets/stored-secrets';
import { ConfigWriter } from './config-writer';
import { Forms, type FormParts } from './forms';
import { Masks } from './secrets/masks';
import { SecretKeeper } from './secrets/secret-keeper';

export interface EditingNeeds extends Pick<FormParts, 'config' | 'sources' | 'scrubber'> {
  services: { home: string; clock: Clock };
  choice: { isShared: (location: ConfigLocation) => boolean };
  storedSecrets: StoredSecrets;
}

/** Every way of changing the config and its secrets. A host loads this at the first edit. */
export interface Editing extends FormParts {
  forms: Forms;
  secrets: SecretKeeper;
}

export function createEditing(needs: EditingNeeds): Editing {
  const { config, sources, scrubber, services, choice, storedSecrets } = needs;
  const writer = new ConfigWriter(
    config,
    (location) => choice.isShared(location),
    services.home,
    services.clock,
  );
  const parts: FormParts = {
    config,
    sources,
    scrubber,
    writer,
    masks: new Masks(),
    places() {
      const usual = writer.isSharedFile ? 'env-file' : 'keychain';
      return new SecretPlaces(config.current.location, usual, storedSecrets, sources, services.clock);
    },
    inTurn: pLimit(1),
  };
  return { ...parts, forms: new Forms(parts), secrets: new SecretKeeper(parts, storedSecrets) };
}
