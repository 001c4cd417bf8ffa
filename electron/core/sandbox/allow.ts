import type { ServerConfig } from '#shared/config';
import type { EditEntry, Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { isObject } from '#shared/json';
import { say } from '#shared/message';
import { parseHostRule, writtenRules } from '#shared/sandbox';
import { faultInRule } from '#core/config/sandbox-rules';
import { mayBeTalaria } from './network-gate';

interface EditedServer {
  name: string;
  /** As its own file has it. */
  entry: EditEntry;
  /** As it runs: a project's server may have the sandbox of the user's entry that it replaces. */
  written: ServerConfig;
}

/** The edit that adds `hosts` to a server's `network`. It never turns a sandbox on, which would take the files away. */
export function allowHosts(
  { name, entry, written }: EditedServer,
  hosts: string[],
  ownPorts: number[],
): Operation[] {
  const rules = written.transport === 'stdio' ? written.sandbox : null;
  if (!rules) throw new TalariaError('invalid', say('sandbox:notConfined', { name }));
  for (const text of hosts) {
    const fault = faultInRule('network', text);
    if (fault) throw new TalariaError('invalid', fault);
    const rule = parseHostRule(text);
    if (rule && mayBeTalaria(ownPorts, rule.host, rule.port))
      throw new TalariaError('invalid', say('sandbox:ownPort'));
  }
  // Item by item, a block keeps its comments.
  if (isObject(entry.sandbox))
    return hosts.map((item) => ({ op: 'add-item', server: name, path: ['sandbox', 'network'], item }));
  const value = writtenRules({ ...rules, network: [...new Set([...rules.network, ...hosts])] });
  return [{ op: 'set', server: name, path: ['sandbox'], value }];
}
