import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { unlessMissing } from '#core/storage/file-errors';
import { PRIVATE_FILE } from '#core/storage/write';
import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { bareHome, commandForApps } from '../command-for-apps';
import type { Environment } from '../../processes/environment';
import { loginFormat } from './formats';

/** What a desktop's own settings add to the file when the user turns the item off there. */
const TURNED_OFF = /^(Hidden=true|X-GNOME-Autostart-enabled=false)$/m;

/** A login has not run the shell profile that set these. */
const KEPT = [
  'HERMES_HOME',
  'TALARIA_OSV_URL',
  'TALARIA_REGISTRY_URL',
  'TALARIA_PYPI_URL',
  'TALARIA_UPDATE_CHECK',
  'TALARIA_TOKEN_STORE',
  'ELECTRON_OVERRIDE_DIST_PATH',
];

const format = loginFormat(process.platform);

/** Each home has an item of its own. */
function nameFor(home: string): string {
  if (home === bareHome()) return 'talaria';
  return `talaria-${createHash('sha256').update(home).digest('hex').slice(0, 8)}`;
}

const itemPath = (home: string, env: Environment): string =>
  format.path(nameFor(home), env.HOME ?? homedir(), env);

function describeItem(home: string, env: Environment): { text: string; words: string[] } {
  const launch = commandForApps(home, env);
  for (const variable of KEPT) if (env[variable]) launch.env[variable] = env[variable];
  return {
    text: format.text(nameFor(home), { ...launch, args: [...launch.args, 'start-host'] }),
    words: [launch.command, ...launch.args].map(format.word),
  };
}

/** Adds or removes the file by which the system starts this home's host, hidden, at login. */
export async function setStartAtLogin(
  on: boolean,
  home: string,
  env: Environment,
  isDemo = false,
): Promise<void> {
  if (on && isDemo) throw new TalariaError('unavailable', say('install:login.demo'));
  const path = itemPath(home, env);
  const { text } = describeItem(home, env);
  try {
    if (on) await mkdir(dirname(path), { recursive: true });
    await (on ? writeFile(path, text, { mode: PRIVATE_FILE }) : rm(path, { force: true }));
  } catch (error) {
    throw new TalariaError('failed', say('install:login.failed', { path, reason: messageOf(error) }));
  }
}

/** Points an existing item at this installation, which may have moved or been replaced by another kind. */
export async function refreshLoginItem(home: string, env: Environment): Promise<void> {
  const path = itemPath(home, env);
  const present = await unlessMissing(readFile(path, 'utf8'));
  if (present === null || TURNED_OFF.test(present)) return;
  const { text, words } = describeItem(home, env);
  if (!words.every((word) => present.includes(word))) await writeFile(path, text);
}
