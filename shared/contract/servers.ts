import { z } from 'zod';
import { EXPORT_FORMATS, type CatalogTool, type Offering } from '../catalog';
import type { JsonObject } from '../json';
import type { AttemptStep, ServerView, TestReport } from '../server';
import type { CallOutcome } from '../activity';
import { nothing, serverName, typed, workplace } from './declare';

export interface CallProgress {
  progress: number;
  total: number | null;
  message: string | null;
}

/** Arguments and results cross as JSON text, because parsing would round long integers. */
export interface CallReply {
  json: string;
  outcome: CallOutcome;
  ms: number;
}

const oneServerOrAll = workplace.extend({ server: z.string().optional() });
/** Without `instance`, all of the server's. One that has ended meanwhile needs nothing. */
const oneInstanceOrAll = serverName.extend({ instance: z.int().optional() });

export const serverMethods = {
  /** Drops the connection, refills the retry budgets, and resolves when the first new attempt ends. */
  'servers.restart': { input: oneInstanceOrAll, output: typed<ServerView>() },
  /** Makes a connected server idle until a call needs it. One that is in use refuses. */
  'servers.stop': { input: serverName, output: nothing },
  /** Ends one instance now, and fails its running calls. The next call starts another. */
  'servers.stopInstance': { input: serverName.extend({ id: z.int() }), output: nothing },
  'servers.resetBreaker': { input: oneInstanceOrAll, output: nothing },
  /** One attempt beside the running connection, which it leaves alone. */
  'servers.test': {
    input: serverName.extend(workplace.shape),
    output: typed<TestReport>(),
    progress: typed<AttemptStep>(),
  },
  'servers.offering': {
    input: serverName.extend(workplace.shape),
    output: typed<Pick<Offering, 'capabilities' | 'resources' | 'templates' | 'prompts'>>(),
  },
  /** Connects the servers whose tools are not known yet (one, those that may have `tool`, or all), and waits for them. */
  'catalog.complete': { input: oneServerOrAll.extend({ tool: z.string().optional() }), output: nothing },
  /** Withheld tools too. */
  'catalog.list': { input: oneServerOrAll, output: typed<CatalogTool[]>() },
  'catalog.export': {
    input: oneServerOrAll.extend({ format: z.enum(EXPORT_FORMATS) }),
    output: typed<JsonObject[]>(),
  },
  'tools.call': {
    input: workplace.extend({ name: z.string(), argumentsJson: z.string() }),
    output: typed<CallReply>(),
    progress: typed<CallProgress>(),
  },
};
