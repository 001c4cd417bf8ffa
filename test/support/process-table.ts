import { readdirSync, readFileSync } from 'node:fs';

/** The living processes, from /proc. Other systems have no such table, so there the list is empty. */
function livingProcesses() {
  if (process.platform !== 'linux') return [];
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8').replaceAll('\0', ' ');
      try {
        const [state, parent] = read('stat').split(') ').at(-1).split(' ');
        if (state === 'Z') return [];
        return [{ pid: Number(pid), parent: Number(parent), command: read('cmdline'), env: read('environ') }];
      } catch {
        // It ended meanwhile, or it is another user's.
        return [];
      }
    });
}

/** Every process below `root`. */
export function descendantsOf(root: number, table = livingProcesses()) {
  return table
    .filter(({ parent }) => parent === root)
    .flatMap((child) => [child, ...descendantsOf(child.pid, table)]);
}

/** What this process started. An orphan has lost its parent, but still names `folder` somewhere. */
export function processesUsing(folder: string) {
  const table = livingProcesses();
  const orphans = table.filter(
    ({ pid, command, env }) => pid !== process.pid && (command + env).includes(folder),
  );
  return [...new Set([...descendantsOf(process.pid, table), ...orphans])];
}

/** Those of `processes` that still run. */
export function survivorsOf(processes: { pid: number }[]) {
  const pids = new Set(processes.map(({ pid }) => pid));
  return livingProcesses()
    .filter(({ pid }) => pids.has(pid))
    .map(({ command }) => command);
}
