import { existsSync } from 'node:fs';
import { basename, delimiter, isAbsolute, resolve } from 'node:path';
import type { ServerConfig } from '#shared/config';
import type { CallerSession } from '#core/calls/call';
import { isOfProject, valueInProject } from '#core/config/built-in-variables';
import type { ServerEntry } from '#core/config/loaded-config';
import { isSecret } from '#core/secrets/judge';
import { orFallback, substitute, variablesIn } from '#core/config/variables';
import type { Surroundings } from '#core/connections/launcher';
import { isAppFolder, realFolder } from '#core/projects/project-folder';
import { isInside } from '#core/base/paths';

/** Whom an instance is for. With neither, it is the primary instance. */
export interface Place {
  project: string | null;
  session: CallerSession | null;
}

/** An entry as one instance runs it. */
export interface Placed {
  entry: ServerEntry;
  defined: ServerConfig;
  surroundings: Surroundings;
  /** What it has taken from its session and must be scrubbed. */
  secrets: string[];
}

const SCREEN = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|XDG_SESSION_TYPE)$/;
const SCRIPT = /\.([cm]?[jt]s|py|sh|rb|php|pl|jar|ps1)$/i;
/** Variables of the bridge's own entry, which the app would not have passed to the server. */
const THE_BRIDGES = /^(TALARIA_\w+|ELECTRON_RUN_AS_NODE)$/;

export const folderOf = ({ project, session }: Place): string | null => session?.folder ?? project;

/** Where an instance's process runs, or `null` for the user's home folder. */
export function workingFolder({ config }: ServerEntry, place: Place): string | null {
  if (config.transport !== 'stdio') return null;
  const own = folderOf(place);
  const named = config.cwd && substitute(config.cwd, (name) => valueInPlace(place, name));
  // With `shared: false` alone, a relative `cwd` has always been counted from the user's home folder.
  const isFromUserHome = config.scope_inferred && !config.shared;
  return named && own && !isFromUserHome ? resolve(own, named) : (named ?? own);
}

const valueInPlace = ({ project }: Place, name: string): string | undefined =>
  project !== null && isOfProject(name) ? valueInProject(name, project) : undefined;

function filledIn(config: ServerConfig, fill: (text: string) => string): ServerConfig {
  const pairs = (given: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(given).map(([name, text]) => [name, fill(text)]));
  if (config.transport === 'stdio') {
    const { command, args, env, sandbox: rules } = config;
    const sandbox = rules && { ...rules, read: rules.read.map(fill), write: rules.write.map(fill) };
    return { ...config, command: fill(command), args: args.map(fill), env: pairs(env), sandbox };
  }
  const { url, headers, ssl_verify, client_cert, client_key } = config;
  const { client_key_passphrase: passphrase, identity_header: identity } = config;
  return {
    ...config,
    url: fill(url),
    headers: pairs(headers),
    ssl_verify: typeof ssl_verify === 'string' ? fill(ssl_verify) : ssl_verify,
    client_cert: client_cert && fill(client_cert),
    client_key: client_key && fill(client_key),
    client_key_passphrase: passphrase && fill(passphrase),
    identity_header: { ...identity, value: identity.value && fill(identity.value) },
  };
}

function pick(env: Record<string, string>, keeps: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keeps(name)));
}

/** A link may lead into the folder, or out of it. */
const touches = (path: string, folder: string): boolean =>
  isInside(path, folder) || isInside(realFolder(path), folder);

/** Any download can look like an app's folder, which is in no project and so can never be trusted. */
const isInAppFolder = (cwd: string, { project, session }: Place): boolean =>
  cwd === session?.folder && !(project !== null && touches(cwd, project)) && isAppFolder(cwd);

/** The program or script that the entry finds in whichever project it runs. One that it names in full is the user's choice. */
function codeTakenFrom(
  project: string,
  defined: ServerConfig,
  placed: ServerConfig,
): Surroundings['untrustedCode'] {
  if (defined.transport !== 'stdio' || placed.transport !== 'stdio') return null;
  const isFixed = (path: string | null): boolean => path !== null && isAbsolute(path);
  const written = [defined.command, ...defined.args];
  const file = [placed.command, ...placed.args]
    .flatMap((word, index) => {
      const isCode = index === 0 ? basename(word) !== word : SCRIPT.test(word);
      const isChosen = isFixed(written[index] ?? null) || (!isAbsolute(word) && isFixed(defined.cwd));
      return isCode && !isChosen ? resolve(placed.cwd ?? project, word) : [];
    })
    .find((path) => touches(path, project) && existsSync(path));
  return file === undefined ? null : { file, project };
}

/** An agent that was started by `npm run` has the project's own programs on its PATH. */
function withoutPathsIn(folder: string, env: Record<string, string>): Record<string, string> {
  const kept = (path: string): string =>
    path
      .split(delimiter)
      .filter((part) => isAbsolute(part) && !touches(part, folder))
      .join(delimiter);
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, /^PATH$/i.test(name) ? kept(value) : value]),
  );
}

/** `env` is that of the session which has the instance started. */
export function placeEntry(
  entry: ServerEntry,
  place: Place,
  env: Record<string, string>,
  isTrusted: (project: string) => boolean,
): Placed {
  const { config: defined, ambient } = entry;
  const { project, session } = place;
  const given = session && Object.keys(session.env).length > 0 ? session.env : ambient;
  const unset = [...entry.unset, ...Object.keys(ambient)];
  const filled = filledIn(defined, (text) =>
    substitute(text, (name, fallback) => {
      if (fallback !== undefined) return orFallback(given[name], fallback);
      return unset.includes(name) ? given[name] : valueInPlace(place, name);
    }),
  );
  const config = filled.transport === 'stdio' ? { ...filled, cwd: workingFolder(entry, place) } : filled;
  // A moved entry runs as its app ran it, with whatever the folder held.
  const isMoved = session !== null && config.transport === 'stdio' && config.inherit_env;
  const inherited = pick(env, (name) =>
    isMoved ? !THE_BRIDGES.test(name) : SCREEN.test(name) || /^PATH$/i.test(name),
  );
  const distrusted = project !== null && !isMoved && !isTrusted(project) ? project : null;
  const open = variablesIn(JSON.stringify(defined));
  const taken = pick(given, (name) => isMoved || open.includes(name));
  const cwd = config.transport === 'stdio' ? config.cwd : null;
  return {
    entry: { ...entry, config, unset: unset.filter((name) => !Object.hasOwn(taken, name)) },
    defined,
    surroundings: {
      project,
      inherited: distrusted ? withoutPathsIn(distrusted, inherited) : inherited,
      untrustedCode: distrusted === null ? null : codeTakenFrom(distrusted, defined, config),
      distrustsFolder:
        cwd !== null &&
        !isMoved &&
        ((distrusted !== null && touches(cwd, distrusted)) || isInAppFolder(cwd, place)),
    },
    secrets: Object.entries(taken).flatMap(([name, value]) => (isSecret(name, value) ? [value] : [])),
  };
}
