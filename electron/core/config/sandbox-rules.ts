import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { say, type Message } from '#shared/message';
import {
  isLoopback,
  noRules,
  parseHostRule,
  RULE_LISTS,
  type RuleList,
  type SandboxRules,
} from '#shared/sandbox';
import { isInside } from '#core/base/paths';
import { isOfProject } from './built-in-variables';
import type { Problems } from './problems';
import { flagOf } from './scalars';
import { isNothing, type Field, type Text, type Tree } from './tree';
import { variablesIn } from './variables';

// Elsewhere in an entry a slip is often a warning. Here each is an error, so that the server does not start.

/** Gives a text as the entry means it, with its variables expanded if they have values yet. */
type Read = (text: Text) => string;

const NOT_MEANT_AS_A_HOST = /^(true|false|yes|no|on|off|all|any|none)$/i;

export const resemblesSandbox = (key: string): boolean =>
  /^sand[-_ ]?box/i.test(key) || (key.length < 10 && distance(key.toLowerCase(), 'sandbox') <= 2);

export const isSwitchedOff = (tree: Tree): boolean =>
  tree.kind === 'text' && (flagOf(tree.text) === false || (isNothing(tree) && tree.text !== ''));

/** It repeats only a port, since a variable may have put a secret into the text. */
function faultInHost(text: string): Message {
  const port = /^:?(\d+)$/.exec(text)?.[1];
  if (port !== undefined && parseHostRule(`localhost:${port}`))
    return say('sandbox:rule.portAlone', { port });
  return say('sandbox:rule.host');
}

/** What is wrong with one rule. Where a variable still stands, that cannot be told yet. */
export function faultInRule(list: RuleList, rule: string): Message | null {
  const key = `sandbox.${list}`;
  const variables = variablesIn(rule);
  if (list === 'network') {
    if (variables.some((name) => !isOfProject(name))) return null;
    const parsed = parseHostRule(rule);
    if (!parsed) return faultInHost(rule);
    // These would pass for hosts, and allow nothing.
    if (NOT_MEANT_AS_A_HOST.test(rule)) return say('sandbox:rule.notASwitch');
    return parsed.port === null && isLoopback(parsed.host) ? say('sandbox:rule.localPort') : null;
  }
  if (/[*?\p{Cc}]/u.test(rule)) return say('sandbox:rule.pattern', { key });
  const startsWithVariable = variables.length > 0 && rule.startsWith('${');
  const isWhole = isAbsolute(rule) || /^~[/\\]/.test(rule) || startsWithVariable;
  return isWhole ? null : say('sandbox:rule.path', { key });
}

function readList(list: RuleList, value: Tree, read: Read, problems: Problems): string[] {
  if (value.kind === 'text' && isNothing(value) && value.text !== '~') return [];
  return (value.kind === 'list' ? value.items : [value]).flatMap((item) => {
    if (item.kind !== 'text') {
      problems.error(item.line, 'sandbox', say('sandbox:rule.list', { key: `sandbox.${list}` }));
      return [];
    }
    const rule = read(item.text === '~' ? { ...item, text: '~/' } : item).trim();
    const fault = faultInRule(list, rule);
    if (fault) problems.error(item.line, 'sandbox', fault);
    return rule;
  });
}

function faultInKey(name: string): Message {
  const spelling = name.toLowerCase();
  const nearest = RULE_LISTS.find((list) => spelling.includes(list) || distance(spelling, list) <= 2);
  return nearest ? say('sandbox:rule.key', { nearest }) : say('sandbox:rule.unknownKey');
}

/** `null` for an entry with no sandbox. */
export function readSandbox(field: Field | undefined, read: Read, problems: Problems): SandboxRules | null {
  if (!field) return null;
  const refuse = (line: number, message: Message): void => void problems.error(line, 'sandbox', message);
  const { line, value, hides } = field;
  if (hides) refuse(line, say('sandbox:rule.twice', { key: 'sandbox', other: hides.line }));
  if (isSwitchedOff(value)) return null;
  const rules = noRules();
  if (value.kind !== 'block') {
    if (value.kind === 'list' || !flagOf(value.text)) refuse(line, say('sandbox:rule.shape'));
    return rules;
  }
  for (const [name, inner] of value.fields) {
    const list = RULE_LISTS.find((known) => known === name);
    if (!list) refuse(inner.line, faultInKey(name));
    else if (inner.hides)
      refuse(inner.line, say('sandbox:rule.twice', { key: `sandbox.${list}`, other: inner.hides.line }));
    else rules[list] = readList(list, inner.value, read, problems);
  }
  return rules;
}

/** Follows the links in as much of a path as exists. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Whether a rule for `path` would open any of `folder`, by lying above it or in it. */
export function exposes(path: string, folder: string): boolean {
  const [opened, kept] = [realPath(resolve(path)), realPath(resolve(folder))];
  return isInside(kept, opened) || isInside(opened, kept);
}

/** What is wrong with a rule once its variables have their values. A project's folder is judged when it starts. */
export function faultInExpandedRule(rule: string, talariaHome: string): Message | null {
  const variables = variablesIn(rule);
  const name = variables.find((variable) => !isOfProject(variable));
  if (name) return say('sandbox:rule.unset', { name });
  const isExposing = variables.length === 0 && isAbsolute(rule) && exposes(rule, talariaHome);
  return isExposing ? say('sandbox:rule.exposesHome', { home: talariaHome }) : null;
}
