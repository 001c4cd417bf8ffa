import { flagOf } from '#core/config/scalars';
import { fieldAt, fieldsOf, textAt, textsAt, type Tree } from '#core/config/tree';

/** What an app says about a server outside its entry. */
export interface OuterSettings {
  isOff: boolean;
  /** Names or globs of the server's own tools, in order. The last that fits a tool decides. */
  tools: { pattern: string; on: boolean }[];
  /** Variables that the app asks for and passes on. */
  passed: string[];
}

/** Gemini's lists, new and old, then Claude Code's. */
const ALLOW_LISTS = ['mcp.allowed', 'allowMCPServers'];
const DENY_LISTS = ['mcp.excluded', 'excludeMCPServers', 'disabledMcpServers', 'disabledMcpjsonServers'];
const TOOL_DENY_LISTS = ['tools.exclude', 'excludeTools', 'permissions.deny'];

const listAt = (tree: Tree, key: string): string[] => textsAt(tree, ...key.split('.')) ?? [];

/** How apps spell a server's name within the names of its tools. */
const inToolNames = (name: string): string => name.replace(/[^\w-]/g, '_');

function isOff(name: string, tree: Tree): boolean {
  const allowed = ALLOW_LISTS.flatMap((key) => listAt(tree, key));
  return (
    (allowed.length > 0 && !allowed.includes(name)) ||
    DENY_LISTS.some((key) => listAt(tree, key).includes(name)) ||
    // Gemini's mcp-server-enablement.json.
    textAt(tree, name.toLowerCase(), 'enabled') === 'false'
  );
}

/** The part of a rule that concerns the tools whose full names begin with `prefix`. */
function ownPart(rule: string, prefix: string): string[] {
  if (rule.startsWith(prefix)) return [rule.slice(prefix.length)];
  if (rule.endsWith('*') && prefix.startsWith(rule.slice(0, -1))) return ['*'];
  return rule.startsWith('*') ? [rule] : [];
}

function deniedTools(name: string, tree: Tree): OuterSettings['tools'] {
  const names = [name, inToolNames(name)];
  const prefixes = names.flatMap((each) => [`mcp__${each}__`, `mcp_${each}_`, `${each}__`]);
  return TOOL_DENY_LISTS.flatMap((key) => listAt(tree, key))
    .flatMap((rule) => {
      if (/^mcp__?\*$/.test(rule) || names.some((each) => rule === `mcp__${each}`)) return ['*'];
      const prefix = prefixes.find((start) => rule.startsWith(start));
      return prefix ? ownPart(rule, prefix) : [];
    })
    .map((pattern) => ({ pattern, on: false }));
}

/** OpenCode has a map of switches, and one of permissions. Asking first stays the agent's own business. */
function switchedTools(name: string, tree: Tree): OuterSettings['tools'] {
  if (!fieldAt(tree, 'mcp', name)) return [];
  const rules = ['tools', 'permission'].flatMap((key) => fieldsOf(fieldAt(tree, key)?.value));
  return rules.flatMap(([rule, { value }]) => {
    if (value.kind !== 'text') return [];
    const on = flagOf(value.text) ?? value.text !== 'deny';
    return ownPart(rule, `${inToolNames(name)}_`).map((pattern) => ({ pattern, on }));
  });
}

/** A Gemini extension lists them beside its servers. */
function passedVariables(tree: Tree): string[] {
  const settings = fieldAt(tree, 'settings')?.value;
  return settings?.kind === 'list' ? settings.items.flatMap((item) => textAt(item, 'envVar') ?? []) : [];
}

/** `trees` are the server's own file, and the app's files beside it. */
export function outerSettingsOf(name: string, trees: Tree[]): OuterSettings {
  return {
    isOff: trees.some((tree) => isOff(name, tree)),
    tools: trees.flatMap((tree) => [...switchedTools(name, tree), ...deniedTools(name, tree)]),
    passed: trees.flatMap(passedVariables),
  };
}
