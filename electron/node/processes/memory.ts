import { readFile } from 'node:fs/promises';
import { readProcessTable, withDescendants, type ProcessRow } from './process-table';

/** The bytes that each process uses together with all it started. A pid that has ended is left out. */
export async function memoryOfTrees(pids: number[]): Promise<Map<number, number>> {
  const memory = new Map<number, number>();
  const table = pids.length > 0 ? await readProcessTable() : [];
  const markOf = (wanted: number): string | undefined => table.find(({ pid }) => pid === wanted)?.mark;
  for (const root of table.filter(({ pid }) => pids.includes(pid))) {
    // A mark that it merely inherited is shared with processes outside its tree.
    const ownMark = root.mark !== undefined && root.mark !== markOf(root.parent);
    const members = withDescendants(
      table,
      (row) => row === root || row.group === root.pid || (ownMark && row.mark === root.mark),
    );
    const sizes = await Promise.all(members.map(bytesOf));
    memory.set(
      root.pid,
      sizes.reduce((sum, bytes) => sum + bytes, 0),
    );
  }
  return memory;
}

// The proportional set size divides shared pages among their users, so ten Node servers count Node once.
async function bytesOf({ pid, residentBytes }: ProcessRow): Promise<number> {
  if (residentBytes !== undefined) return residentBytes;
  const rollup = await readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => '');
  return Number(/^Pss: +(\d+)/m.exec(rollup)?.[1] ?? 0) * 1024;
}
