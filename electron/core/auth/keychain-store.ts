import { join } from 'node:path';
import { z } from 'zod';
import { isAbout, TalariaError } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import type { Clock } from '#core/base/clock';
import { withLock } from '#core/storage/lock';
import type { Keychain } from '#core/secrets/keychain';
import { damaged, FORMAT_VERSION, inStore, refuseNewerFormat } from './store-failures';
import {
  clientSchema,
  fingerprint,
  isEmpty,
  NO_GRANT,
  notesSchema,
  parseJson,
  revocableSchema,
  tokensSchema,
  type TokenStore,
} from './stored-grant';

const entrySchema = z.object({
  tokens: tokensSchema.nullable(),
  client: clientSchema.nullable(),
  notes: notesSchema,
  replaced: z.array(revocableSchema).default([]),
});

/** One keychain entry for each server name and URL. The keychain itself is the home's own. */
export const accountOf = (server: string, url: string): string => `oauth/${server}/${fingerprint(url)}`;

export const isAccountOf = (server: string, account: string): boolean =>
  account.slice(0, account.lastIndexOf('/')) === `oauth/${server}`;

export function keychainStore(
  { keychain, home, clock }: { keychain: Keychain; home: string; clock: Clock },
  server: string,
  url: string,
): TokenStore {
  const account = accountOf(server, url);
  const explain = (error: unknown): never => {
    if (error instanceof TalariaError && error.code === 'unavailable')
      throw new FailureError(failure('keychain-unavailable', {}, [error.message]));
    if (isAbout('stored-value', error)) throw damaged(server, account);
    throw error;
  };

  return {
    kind: 'keychain',
    async read() {
      const text = await inStore(keychain.get(account).catch(explain));
      if (text === undefined) return NO_GRANT;
      const value = parseJson(text);
      refuseNewerFormat(value, account);
      const { data } = entrySchema.safeParse(value);
      if (!data) throw damaged(server, account);
      return data;
    },
    write(grant) {
      const writing = isEmpty(grant)
        ? keychain.delete(account)
        : keychain.set(account, JSON.stringify({ version: FORMAT_VERSION, ...grant }));
      return inStore(writing.catch(explain));
    },
    // Commands that run with no host each have a host of their own, on the same home.
    locked: (work) => inStore(withLock(join(home, 'locks', fingerprint(account)), clock, work)),
  };
}
