import type { Failure } from '#shared/failure';
import type { ServerEntry } from '#core/config/loaded-config';
import { foundNoSolution } from '#core/connections/stdio/exit-failure';
import { programName } from '#core/packages/command-line';

/**
 * uv keeps an index's pages for as long as the index allows, and until then denies that a newer release exists.
 * For such a failure, this gives the entry with which uv reads them again. That also serves the real start.
 */
export function withFreshIndex(entry: ServerEntry, { cause, evidence }: Failure): ServerEntry | null {
  const { config } = entry;
  const isUnresolved = cause === 'package-not-found' || foundNoSolution(evidence);
  if (!isUnresolved || config.transport !== 'stdio') return null;
  const program = programName(config.command);
  if (program !== 'uv' && program !== 'uvx') return null;
  const at = program === 'uvx' ? 0 : config.args.findIndex((arg) => arg === 'run' || arg === 'uvx') + 1;
  return { ...entry, config: { ...config, args: config.args.toSpliced(at, 0, '--refresh') } };
}
