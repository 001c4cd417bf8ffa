import { isDeepStrictEqual } from 'node:util';
import type { LoadedConfig } from '#core/config/loaded-config';
import { isOwnGateway } from '#core/config/own-gateway';
import { redact } from '#core/config/report';
import { judgedValues, literalSecrets } from '#core/editing/secrets/literal-secrets';
import type { Problem, ServerConfig } from '#shared/config';
import type { ImportItem, ImportProblem } from '#shared/import';
import { say, type Message } from '#shared/message';
import { LOOPBACK_HOST, type Address } from '#shared/remote-access';
import { DEFAULT_SETTINGS } from '#shared/settings';
import { referenceTo } from '#shared/variable-names';
import type { ImportedSource, FoundServer } from './found';

export type Addition = Pick<FoundServer, 'entry' | 'config'>;

export interface ImportPlan {
  items: ImportItem[];
  problems: ImportProblem[];
  /** What to write, by name. It holds secrets, so it never leaves the host. */
  additions: Map<string, Addition>;
}

interface Sighting {
  source: ImportedSource;
  server: FoundServer;
}

/** One server, wherever it was seen. The first sighting is the one imported. */
type Sightings = [Sighting, ...Sighting[]];

/** Decides what importing would add to `existing`, which it never changes or overwrites. */
export function planImport(
  found: ImportedSource[],
  existing: LoadedConfig['entries'],
  endpoints: Address[] = [{ host: LOOPBACK_HOST, port: DEFAULT_SETTINGS.port }],
): ImportPlan {
  const plan: ImportPlan = {
    items: [],
    problems: found.flatMap(({ app, path, problems }) =>
      problems.map((problem) => ({ ...problem, app, path })),
    ),
    additions: new Map(),
  };
  const report = (severity: Problem['severity'], { source, server }: Sighting, message: Message): void => {
    const { app, path } = source;
    plan.problems.push({
      severity,
      line: server.line,
      server: server.name,
      key: null,
      ...message,
      app,
      path,
    });
  };
  const presentNameOf = namesIn(existing);
  const groups = groupSightings(found);
  const names = new Set(existing.keys());
  const reserved = new Set([...names, ...groups.map(([{ server }]) => server.name)]);

  for (const sightings of groups) {
    const [first, ...others] = sightings;
    const { server } = first;
    if (isOwnGateway(server.config, endpoints)) {
      report('info', first, say('config:entry.ownGateway', { name: server.name }));
      continue;
    }
    const item = itemOf(sightings);
    plan.items.push(item);
    const presentAs = presentNameOf(server.config);
    if (presentAs !== undefined) {
      item.name = presentAs;
      item.outcome = { kind: 'present' };
      report('info', first, say('apps:plan.present', { name: server.name, existing: presentAs }));
      continue;
    }
    if (names.has(server.name)) {
      item.name = freeName(server.name, reserved);
      item.outcome = { kind: 'renamed', from: server.name };
      report('warning', first, say('apps:plan.renamed', { name: server.name, renamed: item.name }));
    }
    for (const other of others.filter(
      ({ server: { config } }) => !isDeepStrictEqual(config.tools, server.config.tools),
    )) {
      report('warning', other, say('apps:plan.otherFilter', { name: item.name }));
    }
    names.add(item.name);
    plan.additions.set(item.name, { entry: server.entry, config: server.config });
  }
  return plan;
}

/** Tells under which name `existing` has a server already. */
export function namesIn(existing: LoadedConfig['entries']): (config: ServerConfig) => string | undefined {
  const usable = [...existing].flatMap(([name, entry]) => ('written' in entry ? [{ name, ...entry }] : []));
  const present = new Map(
    usable.flatMap(({ name, written, config }) => [written, config].map((form) => [identityOf(form), name])),
  );
  return (config) => present.get(identityOf(config));
}

/** `name` with the first number that is not in `taken`, to which it is added. */
export function freeName(name: string, taken: Set<string>): string {
  let number = 2;
  while (taken.has(`${name}-${number}`)) number++;
  taken.add(`${name}-${number}`);
  return `${name}-${number}`;
}

function itemOf(sightings: Sightings): ImportItem {
  const [{ server }] = sightings;
  return {
    name: server.name,
    outcome: { kind: 'new' },
    config: redact(server.config),
    origins: sightings.map(({ source: { app, path }, server: { name } }) => ({ app, path, name })),
    projectBound: server.projectBound,
    secrets: literalSecrets(server.config).map(({ name }) => name),
    values: judgedValues(server.config),
  };
}

function groupSightings(found: ImportedSource[]): Sightings[] {
  const groups: Sightings[] = [];
  const byIdentity = new Map<string, Sightings[]>();
  for (const source of found) {
    for (const server of source.servers) {
      const identity = identityOf(server.config);
      const alike = byIdentity.get(identity) ?? [];
      // Two names for one server within one file are there on purpose.
      const group = alike.find((seen) =>
        seen.every((old) => old.source !== source || old.server.name === server.name),
      );
      if (!group) {
        const fresh: Sightings = [{ source, server }];
        groups.push(fresh);
        byIdentity.set(identity, [...alike, fresh]);
      } else if (server.config.enabled && !group[0].server.config.enabled) group.unshift({ source, server });
      else group.push({ source, server });
    }
  }
  return groups;
}

/** Equal for entries that reach the same server with the same credentials, however they are spelt. */
export function identityOf(config: ServerConfig): string {
  const sorted = (pairs: [string, string][]): string[] => pairs.map((pair) => pair.join('=')).sort();
  const parts =
    config.transport === 'stdio'
      ? [
          config.command.replace(/\.(cmd|exe)$/i, ''),
          config.args.filter((arg, index) => index > 0 || !/^(-y|--yes)$/.test(arg)),
          // `docker run -e NAME` is the same server whether or not `env` spells out that NAME is passed on.
          sorted(
            Object.entries(config.env).filter(
              ([name, value]) => value !== referenceTo(name) || !config.args.includes(name),
            ),
          ),
          config.cwd,
        ]
      : [
          config.url.replace(/\/$/, ''),
          sorted(Object.entries(config.headers).map(([name, value]) => [name.toLowerCase(), value])),
          config.oauth.client_id,
        ];
  return JSON.stringify(parts).replaceAll('${env:', '${');
}
