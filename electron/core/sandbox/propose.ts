import { statSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { LocalEndpoint, ServerConfig } from '#shared/config';
import { canonicalHost, mapRules, noRules, ruleFor } from '#shared/sandbox';
import type { RuleList, SandboxRules } from '#shared/sandbox';
import { expandHome } from '#core/config/locate';
import { exposes, faultInRule } from '#core/config/sandbox-rules';
import { hasVariable } from '#core/config/variables';
import { packagesOf } from '#core/packages/command-line';
import { managedEntry } from '#core/packages/npx-line';
import { PUBLIC_PYPI } from '#core/packages/specifiers';

const PORTS = new Map(
  Object.entries({
    ...{ http: 80, ws: 80, https: 443, wss: 443, postgres: 5432, postgresql: 5432, mysql: 3306 },
    ...{ mariadb: 3306, redis: 6379, rediss: 6379, mongodb: 27_017, amqp: 5672, bolt: 7687, neo4j: 7687 },
  }),
);
/** These say where programs are found, not what the server works on. */
const SEARCH_PATH = /^(PATH|HOME|TMPDIR|SHELL|(NODE_|PYTHON|LD_LIBRARY_|CLASS)PATH)$/;
const DATA_FILE = /\.(db|sqlite3?|duckdb|jsonl|log)$/i;
/** The sandbox finds the server's own code by itself. */
const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|php|jar|dll)$/;
const READ_ONLY = /^--read-?only(=true)?$/;

/** PyPI's index sends every download to the second. */
const REGISTRIES = {
  npm: ['registry.npmjs.org'],
  PyPI: [new URL(PUBLIC_PYPI).hostname, 'files.pythonhosted.org'],
};

const GIT_SETTINGS = '~/.gitconfig';

export type LocalServer = LocalEndpoint & Pick<ServerConfig, 'scope'>;
type Proposed = [list: RuleList, rule: string];

export interface Homes {
  userHome: string;
  /** Talaria's own folder. */
  home: string;
}

function hostRule(name: string, port: number | undefined): Proposed[] {
  const host = canonicalHost(name);
  return host === null ? [] : [['network', port ? ruleFor(host, port) : host]];
}

/** Only the host and the port are taken, so a password in the address stays out. */
export function hostsInAddress(text: string): Proposed[] {
  if (!/^[a-z][\w+]*:\/\//i.test(text) || !URL.canParse(text)) return [];
  const { protocol, hostname, port } = new URL(text);
  return hostRule(hostname, Number(port) || PORTS.get(protocol.replace(/[+:].*/, '')));
}

/** As in `PGHOST` with `PGPORT`. */
function hostsInVariables(env: Record<string, string>): Proposed[] {
  return Object.entries(env).flatMap(([name, value]) =>
    // A bare `HOST` is where a server listens.
    /.HOST$/.test(name) ? hostRule(value, Number(env[name.replace(/HOST$/, 'PORT')])) : [],
  );
}

function statOf(path: string): 'folder' | 'file' | null {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return null;
  }
}

/** A folder is what a server works on. A database, or a file that it has yet to make, needs the folder around it. */
function pathsIn(text: string, homes: Homes): Proposed[] {
  if (text.startsWith('${workspaceFolder}')) return [['write', text]];
  const expanded = expandHome(text, homes.userHome);
  if (!isAbsolute(expanded) || hasVariable(expanded)) return [];
  const [path, folder] = [resolve(expanded), dirname(resolve(expanded))];
  const kind = statOf(path);
  if (kind === 'folder') return [['write', path]];
  if (kind === 'file' && !DATA_FILE.test(path)) return [['read', path]];
  if (statOf(folder) === 'folder' && !isTooWide(folder, homes)) return [['write', folder]];
  return kind === 'file' ? [['write', path]] : [];
}

const isTooWide = (path: string, { userHome, home }: Homes): boolean =>
  exposes(path, home) || relative(path, userHome).split(sep)[0] !== '..';

function shortened(path: string, userHome: string): string {
  return path.startsWith(userHome + sep) ? `~${path.slice(userHome.length)}` : path;
}

/** Rules from the paths and addresses in these values. */
export function rulesNamedIn(
  { args, env, cwd }: Pick<LocalEndpoint, 'args' | 'env' | 'cwd'>,
  homes: Homes,
): SandboxRules {
  const script = args.find((arg) => SCRIPT.test(arg));
  const values = [
    ...args.filter((arg) => arg !== script).map((arg) => arg.replace(/^--?[\w-]+=/, '')),
    ...Object.entries(env).flatMap(([name, value]) => (SEARCH_PATH.test(name) ? [] : value)),
  ];
  const found = [
    ...values.flatMap((value) => [...hostsInAddress(value), ...pathsIn(value, homes)]),
    ...hostsInVariables(env),
    ...pathsIn(cwd ?? '', homes).map(([, path]): Proposed => ['read', path]),
  ];
  const isReadOnly = args.some((arg) => READ_ONLY.test(arg));
  const rules = noRules();
  for (const [list, rule] of found) {
    if (faultInRule(list, rule) || (isAbsolute(rule) && isTooWide(rule, homes))) continue;
    rules[isReadOnly && list === 'write' ? 'read' : list].push(shortened(rule, homes.userHome));
  }
  rules.read = rules.read.filter((path) => !rules.write.includes(path));
  return mapRules(rules, (list) => [...new Set(list)]);
}

/** A Git server commits in the project, under the name that the user's settings give. */
function rulesOfGit({ command, args, scope }: LocalServer, { userHome }: Homes): SandboxRules {
  const names = [basename(command), ...packagesOf(command, args).map(({ name }) => name)];
  if (!names.some((name) => /\bgit\b/.test(name))) return noRules();
  const read = statOf(expandHome(GIT_SETTINGS, userHome)) === 'file' ? [GIT_SETTINGS] : [];
  return { network: [], read, write: scope === 'project' ? ['${workspaceFolder}'] : [] };
}

/** A guess at what an entry needs, for the user to look over. */
export function proposeRules(endpoint: LocalServer, homes: Homes): SandboxRules {
  const [named, git] = [rulesNamedIn(endpoint, homes), rulesOfGit(endpoint, homes)];
  // Unless it starts from the store, a runner fetches its package from inside the sandbox.
  const fetched = managedEntry(endpoint) ? [] : packagesOf(endpoint.command, endpoint.args);
  const registries = fetched.flatMap(({ ecosystem }) => REGISTRIES[ecosystem]);
  const rules = {
    network: [...named.network, ...registries],
    read: [...named.read, ...git.read],
    write: [...named.write, ...git.write],
  };
  return mapRules(rules, (list) => [...new Set(list)]);
}
