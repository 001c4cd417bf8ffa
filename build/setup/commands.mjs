import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** Something that this machine lacks. Its message says how to get it, so it is shown without a stack. */
export class SetupError extends Error {}

/**
 * Runs a set-up step. All it prints goes to stderr, which keeps stdout for the command that was asked for.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: ['ignore', 2, 2], ...options });
  if (status !== 0)
    throw new SetupError(`\`${[command, ...args].join(' ')}\` failed. ${error?.message ?? ''}`);
}

/**
 * What a command prints, or nothing when it cannot run.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function outputOf(command, args, env) {
  const { stdout, status } = spawnSync(command, args, { encoding: 'utf8', env, maxBuffer: 2 ** 26 });
  return status === 0 ? stdout : '';
}

/** @param {string} command */
export function pathOf(command) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, command))
    .find(existsSync);
}

/**
 * Runs steps, and tells the user what is missing if they cannot finish.
 * @param {() => void} steps
 * @returns {boolean} whether they finished
 */
export function attempt(steps) {
  try {
    steps();
    return true;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    return false;
  }
}
