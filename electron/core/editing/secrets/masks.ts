import type { EditEntry } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { MASK } from '#shared/secrets';
import { isPlaceholder } from '#core/secrets/placeholders';
import { readPlainEntry } from '#core/config/entry';
import { replaceSecret, secretsIn } from '#core/config/secret-values';
import { REDACTED, Scrubber } from '#core/secrets/scrubber';
import { mapEntry } from '../values';

const ANY_URL = 'http://localhost';
const HOLDS_SECRETS = ['args', 'env', 'headers', 'url', 'oauth', 'client_cert', 'identity_header'];

/** Each key is read alone, so that an error elsewhere in the entry does not leave a secret in view. */
function secretsUnder(key: string, entry: EditEntry): string[] | undefined {
  const { command, url, secret_values = [], plain_values = [] } = entry;
  const isLocal = key === 'args' || key === 'env';
  const endpoint = isLocal
    ? { command: typeof command === 'string' && command.trim() ? command : 'any' }
    : { url: ANY_URL };
  // A URL that lacks its scheme has to be seen to be corrected.
  const value =
    key === 'url' && typeof url === 'string' && /^[\w.-]+(:\d+)?([/?]|$)/.test(url)
      ? `https://${url}`
      : entry[key];
  const { config } = readPlainEntry('', { ...endpoint, secret_values, plain_values, [key]: value });
  const secrets = config ? secretsIn(config).map((secret) => secret.value) : undefined;
  return secrets?.sort((a, b) => b.length - a.length);
}

/** Masks from the first credential of a well-known shape to the last. */
function maskCredentials(text: string, mask: (text: string) => string): string {
  const [head = '', ...others] = new Scrubber().scrub(text).split(REDACTED);
  const tail = others.at(-1);
  if (tail === undefined) return text;
  return head + mask(text.slice(head.length, text.length - tail.length)) + tail;
}

/** Lets a form carry a literal secret there and back without ever holding it. */
export class Masks {
  private readonly values: string[] = [];

  /** `mustShow` picks the texts, by the key they stand under, that the user has to see even if they seem secret. */
  hide(entry: EditEntry, mustShow: (key: string, text: string) => boolean = () => false): EditEntry {
    const parts = Object.entries(entry).flatMap(([key, value]) => {
      const secrets = HOLDS_SECRETS.includes(key) ? secretsUnder(key, entry) : [];
      const mask = (text: string): string =>
        text === '' || isPlaceholder(text) || mustShow(key, text) ? text : this.maskOf(text);
      const hideText = (text: string): string => {
        // A snippet that spells a mask must get that text back, not the secret that the mask stands for.
        if (text.search(MASK) >= 0) return text.replace(MASK, (lookalike) => this.maskOf(lookalike));
        // Nothing says which part of an unreadable value is the secret.
        if (!secrets) return mask(text);
        if (!HOLDS_SECRETS.includes(key)) return maskCredentials(text, mask);
        return secrets.reduce((left, secret) => replaceSecret(left, secret, mask(secret)), text);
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
