import { z } from 'zod';
import type { Saved } from '../edits';
import type { SandboxDraft } from '../sandbox-view';
import { nothing, serverName, typed } from './declare';

const texts = z.array(z.string());

export const sandboxMethods = {
  /** A server's rules for a form. If it has none, they are proposed from its entry. Nothing is written. */
  'sandbox.draft': { input: serverName, output: typed<SandboxDraft>() },
  /** Turns the sandbox on with these rules. Rejects rules that would stop the server. */
  'sandbox.save': {
    input: serverName.extend({
      rules: z.object({ network: texts, read: texts, write: texts }),
      base: z.string().optional(),
    }),
    output: typed<Saved>(),
  },
  /** Adds to the `network` of a server that has a sandbox. Running instances follow without a restart. */
  'sandbox.allow': { input: serverName.extend({ hosts: texts.min(1) }), output: typed<Saved>() },
  /** Stops offering a rule for the hosts that have been refused so far. */
  'sandbox.dismiss': { input: serverName.extend({ rule: z.string() }), output: nothing },
};
