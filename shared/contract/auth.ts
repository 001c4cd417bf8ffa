import { z } from 'zod';
import type { Invitation, Revocation } from '../auth';
import { SIGN_IN_FLOWS } from '../config-keys';
import type { Failure } from '../failure';
import { nothing, serverName, typed } from './declare';

export const authMethods = {
  /**
   * Starts a sign-in or joins the pending one, and resolves when it ends: with `null`, or with why it failed.
   * With `browser`, the desktop app opens the page. Without, the sign-in ends if the caller that started it leaves.
   * `flow` wins over the entry's, and ends a pending sign-in of the other flow.
   * A remote entry that lacks `auth: oauth` gets it once the sign-in has succeeded.
   */
  'auth.signIn': {
    input: serverName.extend({ browser: z.boolean().default(true), flow: z.enum(SIGN_IN_FLOWS).optional() }),
    output: typed<Failure | null>(),
    progress: typed<Invitation & { turnsOnOAuth: boolean }>(),
  },
  /** Takes the address that the browser was sent to. A wrong one is refused, and the sign-in stays pending. */
  'auth.paste': { input: serverName.extend({ redirect: z.string() }), output: nothing },
  'auth.cancel': { input: serverName, output: nothing },
  /** Also deletes the tokens of a server that the config no longer has, without asking its provider. */
  'auth.signOut': { input: serverName, output: typed<Revocation>() },
  /** Moves Hermes's token files into the keychain. */
  'auth.moveFromHermes': { input: serverName, output: nothing },
};
