import type { EditEntry } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { MASK } from '#shared/secrets';
import { isPlaceholder } from '../apps/placeholders';
import { readPlainEntry } from '../config/entry';
import { replaceSecret, secretsIn } from '../config/secret-values';
import { REDACTED, Scrubber } from '../secrets/scrubber';
import { mapEntry } from './values';

const ANY_URL = 'http://localhost';

/** Each key is read alone, so that an error elsewhere in the entry does not leave a secret in view. */
function secretsUnder(key: string, entry: EditEntry): string[] | undefined {
  const endpoint = key === 'args' || key === 'env' ? { command: 'any' } : { url: ANY_URL };
  const { config } = readPlainEntry('', { ...endpoint, [key]: entry[key] });
  return config ? secretsIn(config).map(({ value }) => value) : undefined;
}

/** Lets a form carry a literal secret there and back without ever holding it. */
export class Masks {
  private readonly values: string[] = [];

  hide(entry: EditEntry): EditEntry {
    const shapes = new Scrubber();
    const parts = Object.entries(entry).flatMap(([key, value]) => {
      const holdsSecrets = ['args', 'env', 'headers', 'url', 'oauth'].includes(key);
      const secrets = holdsSecrets ? secretsUnder(key, entry) : [];
      const hideText = (text: string): string => {
        if (isPlaceholder(text)) return text;
        // Nothing says which part of an unreadable value is the secret.
        if (!secrets) return this.maskOf(text);
        const rest = secrets.reduce((left, secret) => replaceSecret(left, secret, this.maskOf(secret)), text);
        return rest === text && shapes.scrub(text).includes(REDACTED) ? this.maskOf(text) : rest;
      };
      return Object.entries(mapEntry({ [key]: value }, hideText));
    });
    return Object.fromEntries(parts);
  }

  reveal(text: string): string {
    return text.replace(MASK, (mask) => {
      const value = this.values[Number(mask.replace(/\D/g, '')) - 1];
      if (value === undefined) throw new TalariaError('invalid', say('editing:secrets.unknownMask'));
      return value;
    });
  }

  private maskOf(value: string): string {
    const number = this.values.indexOf(value) + 1 || this.values.push(value);
    return `[REDACTED:${number}]`;
  }
}
