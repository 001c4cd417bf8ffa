import type { LoadedConfig } from '#core/config/loaded-config';
import { Problems } from '#core/config/problems';
import { isWebAddress } from '#core/config/scalars';
import { substitute, variablesIn } from '#core/config/variables';
import type { Problem, ServerConfig } from '#shared/config';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { pairsOf } from './add-command';
import { warnAbout } from './entry-warnings';
import type { ImportedSource } from './found';
import { namesIn } from './plan';
import { revised } from './translate';

const LAUNCH = /^(cmd(\.exe)? \/c )?(\S*[/\\])?((npx|bunx)(\.cmd)?|pnpm dlx)?( -y| --yes)? ?$/;
const TRANSPORTS = new Map([
  ['http-first', undefined],
  ['http-only', 'http'],
  ['sse-only', 'sse'],
]);

/**
 * `mcp-remote URL` lets an app that only launches commands reach a remote server, which Talaria does itself. This is the
 * remote entry that says the same, or `null` if the wrapper has an option or a variable that would be lost.
 */
function unwrapped(config: ServerConfig, entry: JsonObject): JsonObject | null {
  if (config.transport !== 'stdio') return null;
  const words = [config.command, ...config.args];
  const at = words.findIndex((word) => /^mcp-remote(@[\w.]+)?$/.test(word));
  if (at < 0 || !LAUNCH.test(words.slice(0, at).join(' '))) return null;
  const [url = '', ...options] = words.slice(at + 1).filter((word) => word !== '--allow-http');
  const headers: string[] = [];
  let transport: string | undefined;
  while (options.length > 0) {
    const [option, value = ''] = options.splice(0, 2);
    if (option === '--header' && value.includes(':')) headers.push(value);
    else if (option === '--transport' && TRANSPORTS.has(value)) transport = TRANSPORTS.get(value);
    else return null;
  }
  // The wrapper fills its headers in from its own environment.
  const own = new Map(Object.entries(config.env));
  const used = headers.flatMap(variablesIn);
  if (!isWebAddress(url) || [...own.keys()].some((name) => !used.includes(name))) return null;
  const filled = headers.map((header) => substitute(header, (name) => own.get(name)));
  const { command, args, env, cwd, inherit_env, transport: local, ...policy } = entry;
  return {
    url,
    ...(transport && { transport }),
    ...(filled.length > 0 && { headers: pairsOf(filled, ':') }),
    ...policy,
  };
}

/** A wrapper that the config has already stays one, so that it is known as the same server. */
export function withoutWrappers(found: ImportedSource, existing: LoadedConfig['entries']): ImportedSource {
  const presentNameOf = namesIn(existing);
  let { problems } = found;
  const servers = found.servers.map((server) => {
    const entry = presentNameOf(server.config) === undefined ? unwrapped(server.config, server.entry) : null;
    const remote = entry && revised(server, entry);
    if (!remote) return server;
    const notes = new Problems(server.name);
    notes.note(server.line, null, say('apps:entry.unwrapped'));
    warnAbout(remote.entry, remote.config, server.line, notes);
    const isOutdated = ({ server: name, key }: Problem): boolean =>
      name === server.name && (key === 'args' || key === 'env');
    problems = [...problems.filter((problem) => !isOutdated(problem)), ...notes.all];
    return remote;
  });
  return { ...found, servers, problems };
}
