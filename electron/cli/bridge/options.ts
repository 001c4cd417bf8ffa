import { parseArgs } from 'node:util';

export interface BridgeOptions {
  agent?: string;
  server?: string;
  config?: string;
  project?: string;
}

const text = { type: 'string' } as const;
const OPTIONS = {
  agent: text,
  server: text,
  config: text,
  project: text,
  json: { type: 'boolean' },
} as const;

/** The options of a well-formed `talaria stdio`. Any other command line is the full program's to run or explain. */
export function bridgeOptions(args: string[]): BridgeOptions | undefined {
  try {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    return positionals.join(' ') === 'stdio' ? values : undefined;
  } catch {
    return undefined;
  }
}
