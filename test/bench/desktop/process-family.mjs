// What a process and everything below it cost, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

/** Empty for a process or thread that has ended meanwhile. */
function read(path) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const parentOf = (pid) => Number(read(`${pid}/stat`).split(') ').at(-1).split(' ')[1]);

/** `root` and its descendants, as their ids and command lines. */
export function familyOf(root) {
  const table = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, parent: parentOf(pid) }));
  const below = (pid) => [
    { pid, command: read(`${pid}/cmdline`).replaceAll('\0', ' ') },
    ...table.filter(({ parent }) => parent === pid).flatMap((child) => below(child.pid)),
  ];
  return below(root);
}

/** Proportional set size: a page that several processes share is split among them. */
export function megabytesOf(family) {
  return (
    sum(family.map(({ pid }) => Number(/^Pss: +(\d+)/m.exec(read(`${pid}/smaps_rollup`))?.[1] ?? 0))) / 1024
  );
}

/** Processor time so far, ended threads included. Linux reports it in hundredths of a second. */
export function processorMsOf(family) {
  const ticks = ({ pid }) => read(`${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 15).map(Number);
  return sum(family.flatMap(ticks)) * 10;
}
