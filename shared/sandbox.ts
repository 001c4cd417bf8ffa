export const RULE_LISTS = ['network', 'read', 'write'] as const;
export type RuleList = (typeof RULE_LISTS)[number];

/** What a confined server may reach beyond its own files. */
export type SandboxRules = Record<RuleList, string[]>;

export const noRules = (): SandboxRules => ({ network: [], read: [], write: [] });

export const mapRules = (rules: SandboxRules, change: (list: string[]) => string[]): SandboxRules => ({
  network: change(rules.network),
  read: change(rules.read),
  write: change(rules.write),
});

/** Without the rows of a form that are not filled in. */
export const tidyRules = (rules: SandboxRules): SandboxRules =>
  mapRules(rules, (list) => list.map((rule) => rule.trim()).filter(Boolean));

/** The shortest way to write the rules in an entry. */
export function writtenRules(rules: SandboxRules): true | Partial<SandboxRules> {
  const lists = RULE_LISTS.filter((list) => rules[list].length > 0);
  return lists.length === 0 || Object.fromEntries(lists.map((list) => [list, rules[list]]));
}

/** One item of `network`. `host` is a canonical host, `*.domain` or `*`, and a `port` of `null` is any. */
export interface HostRule {
  host: string;
  port: number | null;
}

const LONGEST_HOST = 253;
/** A connection to `0.0.0.0` or `::` arrives there too, as does one to an IPv4 address that is written as IPv6. */
const LOOPBACK = /^(127(\.\d+){3}|0\.0\.0\.0|\[::(1?|ffff:(0:0|7f\w\w:\w+))\]|(.+\.)?localhost)$/;

/**
 * The one spelling of a name or an address: lower case, Punycode, no final dot, IPv6 in brackets.
 * `null` for anything else, so the result is safe to show and to write.
 */
export function canonicalHost(text: string): string | null {
  const host = text.includes(':') && !text.startsWith('[') ? `[${text}]` : text;
  if (!/^(\[[\da-f:.]+\]|[^\s\p{C}/\\?#@:%]+)$/iu.test(host) || !URL.canParse(`http://${host}`)) return null;
  const name = new URL(`http://${host}`).hostname.replace(/\.$/, '');
  return name.length <= LONGEST_HOST && /^(\[.+\]|[\w-]+(\.[\w-]+)*)$/.test(name) ? name : null;
}

/** These take a canonical host. */
export const isLoopback = (host: string): boolean => LOOPBACK.test(host);
export const isAddress = (host: string): boolean => /^(\[.+\]|[\d.]+)$/.test(host);

const isPort = (port: number): boolean => Number.isInteger(port) && port >= 1 && port <= 65_535;

/** `null` for a text that is no rule. */
export function parseHostRule(text: string): HostRule | null {
  const [, name = text.trim(), digits] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text.trim()) ?? [];
  const port = digits === undefined ? null : Number(digits);
  if (port !== null && !isPort(port)) return null;
  // A URL would read a port alone as an address.
  if (/^\d+$/.test(name)) return null;
  if (name === '*') return { host: name, port };
  const isWildcard = name.startsWith('*.');
  const host = canonicalHost(isWildcard ? name.slice(2) : name);
  if (host === null || (isWildcard && isAddress(host))) return null;
  return { host: isWildcard ? `*.${host}` : host, port };
}

/** The rule that allows a connection: the bare host on the web's ports, and otherwise only that port. */
export function ruleFor(host: string, port: number): string {
  return (port === 443 || port === 80) && !isLoopback(host) ? host : `${host}:${port}`;
}
