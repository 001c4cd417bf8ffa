import { basename } from 'node:path/win32';
import type { Failure } from '#shared/failure';
import type { ServerEntry } from '#core/config/loaded-config';

/**
 * uv keeps an index's pages for as long as the index allows, and until then denies that a newer release exists.
 * For such a failure, this gives the entry with which uv reads them again. That also serves the real start.
 */
export function withFreshIndex(entry: ServerEntry, { cause, evidence }: Failure): ServerEntry | null {
  const { config } = entry;
  const isUnresolved = cause === 'package-not-found' || evidence.join(' ').includes('No solution found');
  if (!isUnresolved || config.transport !== 'stdio') return null;
  if (!/^uvx?(\.exe)?$/i.test(basename(config.command))) return null;
  const isUvx = /^uvx/i.test(basename(config.command));
  const at = isUvx ? 0 : config.args.findIndex((arg) => arg === 'run' || arg === 'uvx') + 1;
  return { ...entry, config: { ...config, args: config.args.toSpliced(at, 0, '--refresh') } };
}
