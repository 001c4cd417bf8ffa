import { z } from 'zod';
import { allowanceSchema, type Allowance, type FoundEndpoint } from '../fixes';
import { nothing, serverName, typed } from './declare';

const advisoryOfServer = serverName.extend({ advisory: z.string() });

/** None of these writes the config. A value they propose may hold masks, and is saved with `config.submit`. */
export const fixMethods = {
  /** Tries the usual paths on the entry's own origin, and reports each URL as it goes. */
  'fixes.findEndpoint': {
    input: serverName,
    output: typed<FoundEndpoint | null>(),
    progress: typed<string>(),
  },
  /** The `url` that the server's redirect points to. Nothing is sent there. */
  'fixes.redirectTarget': { input: serverName, output: typed<string>() },
  /** The `args` with the advisory's package at `version`. Rejects unless OSV lists no malware for it. */
  'fixes.pinnedArgs': { input: advisoryOfServer.extend({ version: z.string() }), output: typed<string[]>() },
  /** What is allowed for the packages that the server runs. */
  'malware.allowances': { input: serverName, output: typed<Allowance[]>() },
  /** Starts the servers that this advisory blocks. */
  'malware.allow': { input: advisoryOfServer, output: typed<Allowance>() },
  /** Stops the servers that run only because of it. */
  'malware.revoke': { input: allowanceSchema, output: nothing },
};
