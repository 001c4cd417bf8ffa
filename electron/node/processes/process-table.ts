import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { markIn } from './marks';
import { LIST_PROCESSES, powerShell } from './windows';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** With the start time in it, so that it differs for a later process with the same pid. */
  identity: string;
  mark?: string;
  /** Of its program, on Linux. */
  name?: string;
  /** Where the listing has it; Linux keeps a better figure elsewhere. */
  residentBytes?: number;
}

let upcoming: Promise<ProcessRow[]> | undefined;

/** The live processes, as they are after this call. Callers in the same turn share one reading. */
export function readProcessTable(): Promise<ProcessRow[]> {
  return (upcoming ??= nextTurn().then(() => {
    upcoming = undefined;
    return process.platform === 'linux' ? readProc() : readListing();
  }));
}

/** The processes that `belongs` accepts, and all their descendants. */
export function withDescendants(table: ProcessRow[], belongs: (row: ProcessRow) => boolean): ProcessRow[] {
  const members = new Set(table.filter(belongs));
  for (const { pid } of members) {
    for (const row of table) if (row.parent === pid) members.add(row);
  }
  return [...members];
}

// These files are made in memory, so reading them in one go is quicker than the thread pool and less stale.
function readProc(): ProcessRow[] {
  return readdirSync('/proc').flatMap((name) => {
    const pid = Number(name);
    if (!pid) return [];
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      // The fields that follow the program's name, which may itself hold spaces and brackets.
      const {
        0: state,
        1: parent,
        2: group,
        17: threads,
        19: started,
      } = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (state === 'Z' && threads === '1') return [];
      const mark = markIn(readFileSync(`/proc/${pid}/limits`, 'utf8'));
      const program = stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')'));
      return {
        pid,
        parent: Number(parent),
        group: Number(group),
        identity: `${pid} ${started ?? ''}`,
        mark,
        name: program,
      };
    } catch {
      return []; // It ended meanwhile.
    }
  });
}

async function readListing(): Promise<ProcessRow[]> {
  const { command, args } =
    process.platform === 'win32'
      ? powerShell(LIST_PROCESSES)
      : { command: '/bin/ps', args: ['-A', '-o', 'pid=,ppid=,pgid=,rss=,stat=,lstart='] };
  const { stdout } = await promisify(execFile)(command, args, { windowsHide: true, maxBuffer: Infinity });
  return stdout.split('\n').flatMap((line) => {
    const [pid, parent, group, kilobytes, state, ...started] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      identity: [pid, ...started].join(' '),
      residentBytes: Number(kilobytes) * 1024,
    };
  });
}
