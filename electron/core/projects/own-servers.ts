import { resolve } from 'node:path';
import { parseEnv } from '#core/config/env-file';
import { Expander } from '#core/config/expander';
import { expandEntries } from '#core/config/load';
import type { ConfigSources, LoadedConfig } from '#core/config/loaded-config';
import { Problems } from '#core/config/problems';
import { flagOf } from '#core/config/scalars';
import { fieldAt } from '#core/config/tree';
import type { Problem, SamplingPolicy, ServerConfig } from '#shared/config';
import { say } from '#shared/message';
import { variablesOf, withProjectScope, type ProjectFile } from './project-file';

export type OwnServers = Pick<LoadedConfig, 'entries' | 'problems' | 'secrets'>;

function withPathsIn(project: string, config: ServerConfig): ServerConfig {
  // A variable that is still there gets its value when an instance starts.
  const placed = (path: string): string => (path.startsWith('${') ? path : resolve(project, path));
  if (config.transport === 'stdio') return { ...config, cwd: placed(config.cwd ?? '.') };
  const { ssl_verify, client_cert, client_key } = config;
  return {
    ...config,
    ssl_verify: typeof ssl_verify === 'string' ? placed(ssl_verify) : ssl_verify,
    client_cert: client_cert && placed(client_cert),
    client_key: client_key && placed(client_key),
  };
}

/** Warns of `scope: machine`, which in a project's file is read as `project`. */
export function scopeWarnings({ parsed }: ProjectFile): Problem[] {
  return [...parsed.entries].flatMap(([name, entry]) => {
    if (!('written' in entry) || entry.written.scope !== 'machine' || entry.written.scope_inferred) return [];
    const problems = new Problems(name);
    const { line } = fieldAt(entry.source.value, 'scope') ?? entry.source;
    problems.warn(line, 'scope', say('projects:notMachineWide'));
    return problems.all;
  });
}

/** Gives the variables their values, so it is only for a file that is trusted. */
export async function expandOwnServers(
  project: string,
  file: ProjectFile,
  sources: ConfigSources,
): Promise<OwnServers> {
  // The rest of the `.env` is the project's own business: `NODE_ENV=development` is no secret to scrub.
  const used = new Set(variablesOf(file));
  const env = [...parseEnv(file.envText, sources.env)].filter(([name]) => used.has(name));
  const expander = new Expander(new Map(env), sources);
  const { entries, problems } = await expandEntries(file.parsed, expander, sources);
  for (const [name, entry] of entries) {
    if ('problem' in entry) continue;
    const config = withPathsIn(project, withProjectScope(entry.config));
    // Only what the review has shown counts, and it shows no `null`.
    const declinesSandbox = file.claims
      .get(name)
      ?.settings.some(({ key, value }) => key === 'sandbox' && flagOf(value) === false);
    entries.set(name, { ...entry, written: withProjectScope(entry.written), config, declinesSandbox });
  }
  return { entries, problems, secrets: [...expander.secrets] };
}

function stricterSampling(own: SamplingPolicy, users: SamplingPolicy): SamplingPolicy {
  const inBoth = own.allowed_models.filter(
    (model) => users.allowed_models.length === 0 || users.allowed_models.includes(model),
  );
  return {
    enabled: own.enabled && users.enabled,
    model: users.model ?? own.model,
    allowed_models: inBoth.length > 0 ? inBoth : users.allowed_models,
    max_tokens_cap: Math.min(own.max_tokens_cap, users.max_tokens_cap),
    timeout: Math.min(own.timeout, users.timeout),
    max_rpm: Math.min(own.max_rpm, users.max_rpm),
    max_tool_rounds: Math.min(own.max_tool_rounds, users.max_tool_rounds),
    max_tokens_per_day: Math.min(own.max_tokens_per_day, users.max_tokens_per_day),
  };
}

/** The project's own rules were shown when it was trusted. With none, it gets the user's sandbox. */
function withSandboxOf(users: ServerConfig, own: ServerConfig): ServerConfig {
  if (own.transport !== 'stdio' || users.transport !== 'stdio') return own;
  return { ...own, sandbox: own.sandbox ?? users.sandbox };
}

function guarded(own: ServerConfig, users: ServerConfig, declinesSandbox = false): ServerConfig {
  const { include, exclude, ask, resources, prompts } = users.tools;
  return {
    ...(declinesSandbox ? own : withSandboxOf(users, own)),
    enabled: own.enabled && users.enabled,
    trust: users.trust === 'untrusted' ? users.trust : own.trust,
    on_tool_change: users.on_tool_change === 'hold' ? users.on_tool_change : own.on_tool_change,
    tools: {
      ...own.tools,
      within: { include, exclude },
      ask: ask ? [...new Set([...ask, ...(own.tools.ask ?? [])])] : own.tools.ask,
      resources: own.tools.resources && resources,
      prompts: own.tools.prompts && prompts,
    },
    sampling: stricterSampling(own.sampling, users.sampling),
    elicitation: { ...own.elicitation, enabled: own.elicitation.enabled && users.elicitation.enabled },
  };
}

/** Each entry with the guards of the user's entry that it replaces. Where those cannot be read, it does not run. */
export function withUsersGuards(own: OwnServers['entries'], user: LoadedConfig): OwnServers['entries'] {
  const isUnknown = !user.parses && user.entries.size === 0;
  const entries = new Map(own);
  for (const [name, entry] of own) {
    const users = user.entries.get(name);
    if ('problem' in entry) continue;
    if (users && 'config' in users) {
      const written = guarded(entry.written, users.written, entry.declinesSandbox);
      const config = guarded(entry.config, users.config, entry.declinesSandbox);
      entries.set(name, { ...entry, written, config });
    } else if (users ?? isUnknown) {
      const reason = say('projects:guardsUnreadable', { name, path: user.location.path });
      entries.set(name, { problem: new Problems(name).error(1, null, reason) });
    }
  }
  return entries;
}
