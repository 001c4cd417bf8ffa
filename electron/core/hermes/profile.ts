import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { AppContext } from '#core/apps/apps';
import { expandHome } from '#core/config/locate';

const FILE_NAME = 'config.yaml';
const PROFILES = 'profiles';
const PROFILE_NAME = /^[a-z\d][a-z\d_-]{0,63}$/;

/** The folder that `HERMES_HOME` names, or the one that Hermes has on every platform but Windows. */
function plainHome({ env, userHome }: AppContext): string {
  return resolve(expandHome(env.HERMES_HOME || '~/.hermes', userHome));
}

function hermesHomeOf(machine: AppContext): string {
  const { env, userHome, platform } = machine;
  const plain = plainHome(machine);
  if (env.HERMES_HOME || platform !== 'win32') return plain;
  const native = join(env.LOCALAPPDATA || join(userHome, 'AppData', 'Local'), 'hermes');
  // Older releases of Hermes used the plain one on Windows too.
  return existsSync(native) || !existsSync(plain) ? native : plain;
}

const isProfile = (folder: string): boolean => basename(dirname(folder)) === PROFILES;

/** What `hermes profile use` chose. As in Hermes, a name that leads nowhere means the default profile. */
function activeIn(hermesHome: string): string {
  try {
    const name = readFileSync(join(hermesHome, 'active_profile'), 'utf8').trim().toLowerCase();
    const folder = join(hermesHome, PROFILES, name);
    return name !== 'default' && PROFILE_NAME.test(name) && existsSync(folder) ? folder : hermesHome;
  } catch {
    return hermesHome;
  }
}

/** The config that Hermes reads when it is started on this machine. */
export function activeConfigPath(machine: AppContext): string {
  const hermesHome = hermesHomeOf(machine);
  return join(isProfile(hermesHome) ? hermesHome : activeIn(hermesHome), FILE_NAME);
}

/** Where release 1 looked, which knew neither of profiles nor of Windows. */
export const plainConfigPath = (machine: AppContext): string => join(plainHome(machine), FILE_NAME);

/** Whether the file is the config of Hermes's home, or of a profile in it. */
export function isHermesConfig(path: string, machine: AppContext): boolean {
  const folder = dirname(path);
  const homes = [hermesHomeOf(machine), plainHome(machine)];
  return (
    basename(path) === FILE_NAME &&
    (homes.includes(folder) || (isProfile(folder) && homes.includes(dirname(dirname(folder)))))
  );
}

/** The machine as the table of apps should see it: with `HERMES_HOME` at the profile that is active. */
export function withActiveProfile<Machine extends AppContext>(machine: Machine, inherited?: string): Machine {
  const env = { ...machine.env, HERMES_HOME: machine.env.HERMES_HOME || inherited };
  return { ...machine, env: { ...env, HERMES_HOME: dirname(activeConfigPath({ ...machine, env })) } };
}
