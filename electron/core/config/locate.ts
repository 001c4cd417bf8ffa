import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ConfigLocation } from '#shared/config';

const FILE_NAME = 'config.yaml';

interface Machine {
  env: Record<string, string | undefined>;
  userHome: string;
}

interface Candidates extends Machine {
  /** `--config`. */
  flag?: string;
  /** The file chosen in Settings. */
  chosen: string | null;
  talariaHome: string;
  /** Hermes's config, if Hermes is connected. */
  hermesProfile?: string;
}

export const ownConfigPath = (talariaHome: string): string => join(talariaHome, FILE_NAME);

export function locateConfig(candidates: Candidates): ConfigLocation {
  const { flag, env, chosen, userHome, talariaHome, hermesProfile } = candidates;
  const own = { path: ownConfigPath(talariaHome), origin: 'talaria' } as const;
  if (flag) return { path: resolve(expandHome(flag, userHome)), origin: 'flag' };
  if (hermesProfile) return { ...own, hermesProfile };
  if (env.HERMES_HOME) return { path: hermesConfigPath({ env, userHome }), origin: 'hermes-home' };
  if (chosen) return { path: resolve(expandHome(chosen, userHome)), origin: 'settings' };
  const hermes = findHermesConfig({ env, userHome });
  return hermes ? { path: hermes, origin: 'hermes' } : own;
}

/** The config file beside which `.env` and `mcp-tokens` lie. */
export const profileOf = ({ path, hermesProfile }: ConfigLocation): string => hermesProfile ?? path;

/** Hermes's config, if it exists. */
export function findHermesConfig(machine: Machine): string | null {
  const path = hermesConfigPath(machine);
  return existsSync(path) ? path : null;
}

function hermesConfigPath({ env, userHome }: Machine): string {
  return resolve(expandHome(env.HERMES_HOME || '~/.hermes', userHome), FILE_NAME);
}

export function expandHome(text: string, userHome: string): string {
  return /^~[/\\]/.test(text) ? userHome + text.slice(1) : text;
}
