import { homedir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';
import type { Launch } from '#shared/agents';
import { rememberDesktopSession } from '../host/desktop-session';
import { ownCommand } from './own-command';
import type { Environment } from '../processes/environment';

/** The home that a process finds when its environment is bare, and so lacks XDG_DATA_HOME too. */
export function bareHome(): string {
  return process.platform === 'linux'
    ? join(homedir(), '.local/share/talaria')
    : envPaths('talaria', { suffix: '' }).data;
}

/** How another app runs `talaria` so that it reaches this home, and finds the user's environment noted there. */
export function commandForApps(home: string, env: Environment): Launch {
  rememberDesktopSession(home, env);
  const own = ownCommand();
  return home === bareHome() ? own : { ...own, env: { ...own.env, TALARIA_HOME: home } };
}
