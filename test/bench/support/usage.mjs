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

/** Of every thread, so that compiling and collecting count too. */
export const cpuMs = (pids) =>
  total(
    pids.flatMap((pid) => threadsOf(pid).map((id) => parseInt(read(pid, `task/${id}/schedstat`)) / 1e6 || 0)),
  );

export const residentMb = (pids) =>
  total(pids.map((pid) => Number(/^VmRSS:\s+(\d+)/m.exec(read(pid, 'status'))?.[1] ?? 0))) / 1024;
