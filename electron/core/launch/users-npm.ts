// The store is shared by every project, so only the user's own settings may decide what goes into it.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { LocalEndpoint } from '#shared/config';
import { parseServerId } from '#shared/server-id';
import type { Launcher, Start } from '#core/connections/launcher';
import { isInside } from '#core/base/paths';
import { credentialVariablesIn, exportedFrom } from './npmrc';
import { Npm } from './store/npm';

type Variables = Record<string, string | undefined>;

export interface NpmServices {
  launcher: Launcher;
  env: Variables;
  userHome: string;
}

/** What npm needs to reach a registry. No server or install script gets these from the host. */
const FOR_FETCHING =
  /^(npm_config_(?!.*workspace).+|(https?|no)_proxy|NODE_EXTRA_CA_CERTS|NPM_TOKEN|NODE_AUTH_TOKEN)$/i;
const CHOOSES_REGISTRY = /^npm_config_(.*registry|userconfig)$/i;

const where = (variables: Variables, keeps: (name: string) => boolean): Record<string, string> =>
  Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      value !== undefined && keeps(name) ? [[name, value]] : [],
    ),
  );

const pick = (variables: Variables, names: RegExp): Record<string, string> =>
  where(variables, (name) => names.test(name));

/** A Talaria that npm started in a project, as `npx talaria` is, has that project's settings among its variables. */
function hostSettings({ env, userHome }: NpmServices): Record<string, string> {
  const { npm_config_local_prefix: project = userHome } = env;
  const projects = project === userHome ? [] : exportedFrom(project);
  return where(env, (name) => FOR_FETCHING.test(name) && !projects.includes(name));
}

/** `given` is what npx would have had. Of that, it takes only the credentials that the user's `.npmrc` asks for. */
export function fetchingNpm(services: NpmServices, npm: Start, subject: string, given: Variables = {}): Npm {
  const asked = credentialVariablesIn(services.userHome);
  const credentials = where({ ...services.env, ...given }, (name) => asked.includes(name));
  const env = { ...hostSettings(services), ...credentials, ...npm.env };
  return new Npm(services.launcher.spawn, { ...npm, env }, subject);
}

/** The entry's own variables, unless a project's file wrote them. */
const usersVariables = (server: string, { env }: LocalEndpoint): Record<string, string> =>
  parseServerId(server).project === null ? env : {};

/** The `npm` that belongs to this `npx`. A wrapper that stands in for npx has none. */
export function npmBeside(npx: string): string | null {
  const npm = join(dirname(npx), basename(npx).replace(/^npx/i, 'npm'));
  return isAbsolute(npm) && npm !== npx && existsSync(npm) ? npm : null;
}

/** Whether a project's file or an agent's session would send npx to another npm, or to another registry. */
export function hasForeignSettings(
  services: NpmServices,
  server: string,
  endpoint: LocalEndpoint,
  located: Start & { file: string },
): boolean {
  const { userHome } = services;
  const own = { ...hostSettings(services), ...usersVariables(server, endpoint) };
  const choosesNpm =
    isAbsolute(endpoint.command) ||
    Object.keys(endpoint.env).some((name) => /^(npm_config_.*|PATH)$/i.test(name));
  if (choosesNpm && parseServerId(server).project !== null) return true;
  if (!isInside(userHome, located.cwd) && isInside(located.file, located.cwd)) return true;
  const usual = [join(userHome, '.npmrc'), ...Object.values(pick(own, CHOOSES_REGISTRY))];
  return Object.values(pick(located.env, CHOOSES_REGISTRY)).some((value) => !usual.includes(value));
}

/** A server gets copies of its own if it is confined, or if its entry names another registry. */
export function ownerMark(server: string, endpoint: LocalEndpoint, isConfined: boolean): string {
  const registries = pick(endpoint.env, CHOOSES_REGISTRY);
  if (!isConfined && Object.keys(registries).length === 0) return '';
  const owner = JSON.stringify([isConfined ? server : null, registries]);
  return createHash('sha256').update(owner).digest('hex').slice(0, 12);
}

/** How `npm` is started for an entry. Given the server's own start, it runs on the same Node, as native code needs. */
export async function locateNpm(
  { launcher, userHome }: NpmServices,
  server: string,
  endpoint: LocalEndpoint,
  npm: string,
  beside?: Start,
): Promise<Start> {
  const isOfProject = (folder: string): boolean =>
    !isAbsolute(folder) ||
    (beside !== undefined && !isInside(userHome, beside.cwd) && isInside(folder, beside.cwd));
  const folders = beside?.env.PATH?.split(delimiter).filter((folder) => !isOfProject(folder));
  // A preload is meant for the server.
  const { NODE_OPTIONS, ...own } = usersVariables(server, endpoint);
  const env = { ...own, ...(folders && { PATH: folders.join(delimiter) }) };
  return launcher.locate({ ...endpoint, command: npm, args: [], env, cwd: null });
}
