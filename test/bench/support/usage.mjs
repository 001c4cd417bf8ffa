// What processes use, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** Empty for a process that has just ended. */
function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const threadsOf = (pid) => (read(pid, 'stat') ? readdirSync(`/proc/${pid}/task`) : []);

export const argumentsOf = (pid) => read(pid, 'cmdline').split('\0');

/** A process and all its descendants. */
export function treeOf(pid) {
  const children = threadsOf(pid).flatMap(
    (thread) => read(pid, `task/${thread}/children`).match(/\d+/g) ?? [],
  );
  return [pid, ...children.map(Number).flatMap(treeOf)];
}

/** User and system time of all threads and of ended children, which Linux counts in hundredths of a second. */
export const cpuMs = (pids) =>
  10 *
  total(pids.flatMap((pid) => read(pid, 'stat').split(') ').at(-1).split(' ').slice(11, 15).map(Number)));

/** The time of one process's living threads, which the scheduler counts in nanoseconds. */
export const exactCpuMs = (pid) =>
  total(threadsOf(pid).map((thread) => Number(read(pid, `task/${thread}/schedstat`).split(' ')[0]))) / 1e6;

const megabytes = (file, line) => (pids) =>
  total(pids.map((pid) => Number(line.exec(read(pid, file))?.[1] ?? 0))) / 1024;

export const residentMb = megabytes('status', /^VmRSS:\s+(\d+)/m);

/** A page that several processes share is split among them. */
export const proportionalMb = megabytes('smaps_rollup', /^Pss:\s+(\d+)/m);
