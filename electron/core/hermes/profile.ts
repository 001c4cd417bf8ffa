import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandHome } from '#core/config/locate';

type Environment = Record<string, string | undefined>;

export interface Machine {
  env: Environment;
  userHome: string;
}

export function hermesConfigPath({ env, userHome }: Machine): string {
  return resolve(expandHome(env.HERMES_HOME || '~/.hermes', userHome), 'config.yaml');
}

/** Hermes's config, if it exists. */
export function findHermesConfig(machine: Machine): string | null {
  const path = hermesConfigPath(machine);
  return existsSync(path) ? path : null;
}

/** A command that names no profile means the one whose servers the host runs. */
export function withProfileOf(host: Environment, command: Environment): Environment {
  return { ...command, HERMES_HOME: command.HERMES_HOME || host.HERMES_HOME };
}
