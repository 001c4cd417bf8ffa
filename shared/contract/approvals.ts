import { z } from 'zod';
import { DECISIONS, type HeldCommand } from '../approvals';
import type { Finding, HeldTool } from '../catalog';
import { nothing, serverName, typed } from './declare';

export const approvalMethods = {
  'approvals.held': { input: serverName, output: typed<(HeldTool & { findings: Finding[] })[]>() },
  /** Takes the pins that the user saw, so that a tool that changed again meanwhile stays held. */
  'approvals.release': { input: serverName.extend({ pins: z.array(z.string()) }), output: nothing },
  'approvals.heldCommand': { input: serverName, output: typed<HeldCommand | null>() },
  /** Lets the command that the user saw run, and starts the servers that waited for it. */
  'approvals.releaseCommand': { input: serverName.extend({ pin: z.string() }), output: nothing },
  /** All of a waiting call's arguments, as JSON text. */
  'approvals.arguments': {
    input: z.object({ id: z.int(), withSecrets: z.boolean() }),
    output: typed<string>(),
  },
  'approvals.decide': { input: z.object({ id: z.int(), decision: z.enum(DECISIONS) }), output: nothing },
  /** Takes back an "always". */
  'approvals.askAgain': { input: serverName.extend({ tool: z.string() }), output: nothing },
};
