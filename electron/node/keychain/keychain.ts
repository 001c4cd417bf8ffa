import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Cancel, Clock } from '#core/base/clock';
import type { Keychain } from '#core/secrets/keychain';
import { SplitKeychain } from '#core/secrets/split-keychain';
import { messageOf, TalariaError } from '#shared/errors';
import { isList } from '#shared/json';
import { say, type Message } from '#shared/message';
import { KeytarProcess } from './keytar-process';
import type { Environment } from '../processes/environment';
import { systemClock } from '../host/system-clock';

/** Leaves time to type a password into the system's unlock prompt. */
const DEADLINE_MS = 20_000;
/** Calls that follow one another share a keytar process; after that it costs no memory. */
const LINGER_MS = 200;

// On Linux, a read from a locked keyring looks like a missing value. Only a write says that it is locked.
const LOCK_CHECK = ['Talaria', 'lock-check'];
const LOCK_CHECK_VALUE = 'Not a secret. Talaria writes this to learn whether the keyring is unlocked.';

/** The system's keychain. Nothing is loaded or started before the first call. */
export function createKeychain(
  home: string,
  { env = process.env, clock = systemClock }: { env?: Environment; clock?: Clock } = {},
): Keychain {
  let keytar: KeytarProcess | undefined;
  let cancelLinger: Cancel | undefined;
  const inTurn = pLimit(1);
  let outage: TalariaError | undefined;

  function release(reason?: Error): void {
    keytar?.end(reason);
    keytar = undefined;
  }

  async function run<Result>(job: (keychain: Keychain) => Promise<Result>): Promise<Result> {
    cancelLinger?.();
    const fresh = !keytar;
    const current = (keytar ??= new KeytarProcess(env));
    const cancelDeadline = clock.after(DEADLINE_MS, () =>
      release(outageOf(say('keychain:noAnswer', { seconds: DEADLINE_MS / 1000 }))),
    );
    try {
      if (fresh && process.platform === 'linux')
        await current.call('setPassword', ...LOCK_CHECK, LOCK_CHECK_VALUE);
      return await job(new SplitKeychain(entriesOf(await serviceOf(home), current)));
    } catch (error) {
      const known = error instanceof TalariaError ? error : unavailable(messageOf(error));
      if (known.code === 'unavailable') {
        outage = known;
        release();
      }
      throw known;
    } finally {
      cancelDeadline();
      if (keytar === current) cancelLinger = clock.after(LINGER_MS, release);
    }
  }

  function enqueue<Result>(job: (keychain: Keychain) => Promise<Result>): Promise<Result> {
    const earlier = outage;
    // Calls that were queued behind a failed one fail with it. Otherwise each would raise its own prompt.
    return inTurn(() => (outage && outage !== earlier ? Promise.reject(outage) : run(job)));
  }

  return {
    get: (account) => enqueue((keychain) => keychain.get(account)),
    set: (account, value) => enqueue((keychain) => keychain.set(account, value)),
    delete: (account) => enqueue((keychain) => keychain.delete(account)),
    list: (prefix) => enqueue((keychain) => keychain.list(prefix)),
  };
}

async function serviceOf(home: string): Promise<string> {
  const folder = await realpath(home).catch(() => resolve(home));
  return `Talaria-${createHash('sha256').update(folder).digest('hex').slice(0, 16)}`;
}

function entriesOf(service: string, keytar: KeytarProcess): Keychain {
  const confirmUnlocked = async (): Promise<void> => {
    if (process.platform !== 'linux' || (await keytar.call('getPassword', ...LOCK_CHECK))) return;
    throw outageOf(say('keychain:locked'));
  };
  return {
    async get(account) {
      const value = await keytar.call('getPassword', service, account);
      if (typeof value === 'string') return value;
      await confirmUnlocked();
      return undefined;
    },
    async set(account, value) {
      await keytar.call('setPassword', service, account, value);
    },
    async delete(account) {
      if (!(await keytar.call('deletePassword', service, account))) await confirmUnlocked();
    },
    async list(prefix) {
      await confirmUnlocked();
      const accounts = await keytar.call('findCredentials', service);
      return (isList(accounts) ? accounts.map(String) : []).filter((name) => name.startsWith(prefix)).sort();
    },
  };
}

function unavailable(reason: string): TalariaError {
  if (/\blocked\b/i.test(reason)) return outageOf(say('keychain:locked'));
  const phrase = process.platform === 'linux' ? 'keychain:missing' : 'keychain:refused';
  return outageOf(say(phrase, { reason }));
}

function outageOf(message: Message): TalariaError {
  return new TalariaError('unavailable', message, { about: 'keychain' });
}
