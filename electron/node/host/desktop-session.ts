// An agent starts its servers with a bare environment, or with one full of its own secrets. Neither suits a host.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOME_FILES, versionOf } from '#core/storage/formats';
import { isObject } from '#shared/json';
import { safeEnvironment, type Environment } from '../processes/environment';

const FILE = 'desktop-session.json';
const VERSION = versionOf(HOME_FILES[FILE]);
const STARTED_BY_BRIDGE = 'TALARIA_STARTED_BY_BRIDGE';

/** These name the screen and the keyring of one login, so a bridge that has them has the newer ones. */
const LOGIN = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR)$/;
/** These were given to the bridge in order to reach Talaria. */
const OWN =
  /^(TALARIA_(OSV_URL|REGISTRY_URL|PYPI_URL|UPDATE_CHECK|TOKEN_STORE)|HERMES_HOME|ELECTRON_OVERRIDE_DIST_PATH)$/;
const SURROUNDINGS =
  /^(PATH|SHELL|TMPDIR|LANG|LANGUAGE|LC_\w+|XDG_\w+_(HOME|DIRS|DESKTOP|TYPE)|DESKTOP_SESSION|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;
const WITH_PASSWORD = /:[^/]*@/;

const pathIn = (home: string): string => join(home, FILE);
const hasScreen = (env: Environment): boolean => Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

function pick(env: Record<string, unknown>, ...kinds: RegExp[]): Record<string, string> {
  const picked: Record<string, string> = {};
  for (const [name, value] of Object.entries(env))
    if (typeof value === 'string' && kinds.some((kind) => kind.test(name))) picked[name] = value;
  return picked;
}

function storedIn(home: string): Record<string, unknown> {
  try {
    const stored: unknown = JSON.parse(readFileSync(pathIn(home), 'utf8'));
    return isObject(stored) ? stored : {};
  } catch {
    return {};
  }
}

function remembered(home: string): Record<string, string> {
  const { version, variables } = storedIn(home);
  return version === VERSION && isObject(variables) ? pick(variables, LOGIN, OWN, SURROUNDINGS) : {};
}

/** Notes the environment in which the user runs Talaria. One with no screen, as over SSH, never replaces a desktop's. */
export function rememberDesktopSession(home: string, env: Environment): void {
  const isNewer = Number(storedIn(home).version) > VERSION;
  if (isNewer || env[STARTED_BY_BRIDGE] || (!hasScreen(env) && hasScreen(remembered(home)))) return;
  const harmless = Object.entries(pick(env, LOGIN, OWN, SURROUNDINGS)).filter(
    ([name, value]) => !(/_(PROXY|URL)$/i.test(name) && WITH_PASSWORD.test(value)),
  );
  const text = JSON.stringify({ version: VERSION, variables: Object.fromEntries(harmless) }, null, 2);
  const draft = `${pathIn(home)}.${process.pid}`;
  try {
    writeFileSync(draft, `${text}\n`, { mode: 0o600 });
    renameSync(draft, pathIn(home));
  } catch {
    // Without the file, a bridge starts a windowless host from what it has itself.
  }
}

/** The whole environment of a host that a bridge starts. */
export function hostEnvironment(home: string, bridge: Environment): Record<string, string> {
  return safeEnvironment(bridge, {
    ...remembered(home),
    ...pick(bridge, LOGIN, OWN),
    TALARIA_HOME: home,
    [STARTED_BY_BRIDGE]: '1',
  });
}
