import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Auth } from '#core/auth/auth';
import { readPlainEntry } from '#core/config/entry';
import { Scrubber } from '#core/secrets/scrubber';
import { createNetwork } from '#node/network/network';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { NEVER } from './connect';
import { FakeClock } from './fake-clock';
import { browse } from './oauth-provider';

/** The sign-in of `entry`, named `notes`, on a clock that can be moved and a keychain in memory that can be locked. */
export function authWithKeychain(
  machine,
  entry,
  { isHermesConnected = false, resident = false, network = createNetwork({}) } = {},
) {
  const clock = new FakeClock();
  const entries = new Map();
  const unlessLocked =
    (work) =>
    async (...values) => {
      if (keychain.isLocked)
        throw new TalariaError('unavailable', say('keychain:locked'), { about: 'keychain' });
      return work(...values);
    };
  const keychain = {
    isLocked: false,
    get: unlessLocked((account) => entries.get(account)),
    set: unlessLocked((account, value) => entries.set(account, value)),
    delete: unlessLocked((account) => entries.delete(account)),
    text: () => [...entries.values()].join(),
  };
  const auth = new Auth({
    clock,
    keychain,
    network,
    home: machine.home,
    scrubber: new Scrubber(),
    resident,
    language: () => 'en',
    storeChoice: () => 'keychain',
    tokenFolder: () => join(machine.hermesHome, 'mcp-tokens'),
    isHermesConnected: () => isHermesConnected,
  });
  onTestFinished(() => auth.stop());
  const { config } = readPlainEntry('notes', entry);
  const begin = () => auth.signIn('notes', config, { browser: false });
  const signIn = async () => browse((await begin().invitation).url);
  const token = () => auth.credentialsFor('notes', config).token(NEVER);
  return { clock, keychain, auth, config, begin, signIn, token };
}
