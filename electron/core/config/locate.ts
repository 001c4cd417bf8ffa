import { basename, dirname, join } from 'node:path';
import type { ConfigLocation } from '#shared/config';

export const ownConfigPath = (talariaHome: string): string => join(talariaHome, 'config.yaml');

/** The config file beside which `.env` and `mcp-tokens` lie. */
export const profileOf = ({ path, takenFrom }: ConfigLocation): string => takenFrom ?? path;

/** A named profile keeps its config in `profiles/<name>/`. */
export function profileNameOf(location: ConfigLocation): string {
  const folder = dirname(profileOf(location));
  return basename(dirname(folder)) === 'profiles' ? basename(folder) : 'default';
}

export function expandHome(text: string, userHome: string): string {
  return /^~[/\\]/.test(text) ? userHome + text.slice(1) : text;
}
