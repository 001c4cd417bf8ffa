import { z } from 'zod';
import type { Saved } from '../edits';
import type { SandboxProposal } from '../sandbox';
import { nothing, serverName, typed } from './declare';

export const sandboxMethods = {
  /** Rules from the entry's own paths and addresses. Nothing is written. */
  'sandbox.propose': { input: serverName, output: typed<SandboxProposal>() },
  /** Adds to the `network` of a server that has a sandbox. Running instances follow without a restart. */
  'sandbox.allow': {
    input: serverName.extend({ hosts: z.array(z.string()).min(1) }),
    output: typed<Saved>(),
  },
  /** Stops offering the hosts that have been refused so far. */
  'sandbox.dismiss': { input: serverName, output: nothing },
};
