import { basename } from 'node:path/win32';
import type { LocalEndpoint } from '#shared/config';
import { registrySpec, type RegistrySpec } from './specifiers';

/** An `npx` command line that Talaria understands in full. */
export interface NpxLine extends RegistrySpec {
  /** As written, which is what npx names its own copy after. */
  written: string;
  /** The program that follows `--package`. Without that flag it is the package's own. */
  command: string | null;
  args: string[];
}

/** They change what npx prints or asks, and not what it runs. */
const HARMLESS = /^(-y|--yes(=true)?|-q|--quiet|-s|--silent|--prefer-(online|offline)|--loglevel=\w+)$/;

const isProgram = (name: string, word = ''): boolean =>
  basename(word)
    .toLowerCase()
    .replace(/\.(cmd|exe)$/, '') === name;

/** Windows entries say `cmd /c npx`, because most apps cannot start a batch file. */
export function withoutCmd(command: string, args: string[]): { command: string; args: string[] } {
  const [flag, inner = '', ...rest] = args;
  const isWrapped = isProgram('cmd', command) && flag?.toLowerCase() === '/c' && isProgram('npx', inner);
  return isWrapped ? { command: inner, args: rest } : { command, args };
}

/** `null` for any other command, and for a flag or a source that only npx can be trusted to read. */
export function readNpxLine(command: string, args: string[]): NpxLine | null {
  if (!isProgram('npx', command)) return null;
  const rest = [...args];
  const named: string[] = [];
  while (rest[0]?.startsWith('-')) {
    const flag = rest.shift() ?? '';
    if (flag === '--') break;
    if (flag === '-p' || flag === '--package') named.push(rest.shift() ?? '');
    else if (flag.startsWith('--package=')) named.push(flag.slice('--package='.length));
    else if (!HARMLESS.test(flag)) return null;
  }
  const first = rest.shift();
  if (first === undefined || named.length > 1) return null;
  const [written = first] = named;
  const spec = registrySpec(written);
  if (!spec || spec.isAlias) return null;
  return { ...spec, written, command: named.length > 0 ? first : null, args: rest };
}

/** An entry that may start from the store, with npx as its command. */
export function managedEntry(given: LocalEndpoint): { endpoint: LocalEndpoint; line: NpxLine } | null {
  const endpoint = { ...given, ...withoutCmd(given.command, given.args) };
  const line = endpoint.managed ? readNpxLine(endpoint.command, endpoint.args) : null;
  return line && { endpoint, line };
}
