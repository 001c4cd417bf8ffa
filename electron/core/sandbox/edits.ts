import { rulesOf, type ServerConfig } from '#shared/config';
import type { EditEntry, Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { isObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import {
  isLoopback,
  parseHostRule,
  RULE_LISTS,
  tidyRules,
  writtenRules,
  type SandboxRules,
} from '#shared/sandbox';
import { expandHome } from '#core/config/locate';
import { hasVariable } from '#core/config/variables';
import { faultInExpandedRule, faultInRule } from '#core/config/sandbox-rules';
import { hostsInAddress, type Homes } from './propose';

interface EditedServer {
  name: string;
  /** As its own file has it. */
  entry: EditEntry;
  /** As it runs: a project's server may have the sandbox of the user's entry that it replaces. */
  written: ServerConfig;
}

/** Of an address, only the host is repeated: the rest may hold a password. */
function refusalOf(text: string, reason: Message): Message {
  const [[, rule] = []] = hostsInAddress(text);
  if (rule !== undefined) return say('sandbox:hostAlone', { rule });
  return /[@?=]/.test(text) ? reason : say('sandbox:rule.refused', { rule: text, reason });
}

/** The edit that adds `hosts` to a server's `network`. It never turns a sandbox on, which would take the files away. */
export function allowHosts(
  { name, entry, written }: EditedServer,
  hosts: string[],
  ownPorts: number[],
): Operation[] {
  if (written.transport !== 'stdio') throw new TalariaError('invalid', say('sandbox:notLocal', { name }));
  const rules = rulesOf(written);
  if (!rules) throw new TalariaError('invalid', say('sandbox:notConfined', { name }));
  for (const text of hosts) {
    const fault = faultInRule('network', text);
    if (fault) throw new TalariaError('invalid', refusalOf(text, fault));
    const rule = parseHostRule(text);
    if (rule?.port && isLoopback(rule.host) && ownPorts.includes(rule.port))
      throw new TalariaError('invalid', say('sandbox:ownPort'));
  }
  // Item by item, a block keeps its comments.
  if (isObject(entry.sandbox))
    return hosts.map((item) => ({ op: 'add-item', server: name, path: ['sandbox', 'network'], item }));
  const value = writtenRules({ ...rules, network: [...new Set([...rules.network, ...hosts])] });
  return [{ op: 'set', server: name, path: ['sandbox'], value }];
}

/** The edit that gives a server these rules. A path that would stop the server is refused before it is written. */
export function setRules(server: string, typed: SandboxRules, { userHome, home }: Homes): Operation {
  const rules = tidyRules(typed);
  for (const list of RULE_LISTS) {
    for (const rule of rules[list]) {
      const meant = expandHome(rule === '~' ? '~/' : rule, userHome);
      const reason =
        faultInRule(list, meant) ?? (hasVariable(meant) ? null : faultInExpandedRule(meant, home));
      if (reason) throw new TalariaError('invalid', say('sandbox:rule.refused', { rule, reason }));
    }
  }
  return { op: 'set', server, path: ['sandbox'], value: writtenRules(rules) };
}
