import type { PackageRef } from '#shared/server';
import { packagesOf } from './command-line';
import { npmPackage, pythonPackage } from './specifiers';

const READERS = { npm: npmPackage, PyPI: pythonPackage };
// A word, less a leading `--flag=`. An argument holds several when it is a script for `sh -c`.
const WORD = /(?<=^|\s|--[\w-]+=)[^\s-]\S*/g;

/** `subject` at what the user typed, unless that is a tag, a range or no version at all. */
export function atVersion({ ecosystem, name }: PackageRef, typed: string): PackageRef | undefined {
  const pinned = /^[\w.!+-]+$/.test(typed) ? READERS[ecosystem](`${name}@${typed}`) : undefined;
  return pinned?.version ? pinned : undefined;
}

function specifier({ ecosystem, name, version }: PackageRef, word: string): string {
  if (ecosystem === 'npm') return `${name}@${version ?? ''}`;
  const [nameAndExtras = name] = /^[\w.-]+(?:\[[^\]]*\])?/.exec(word) ?? [];
  return `${nameAndExtras}==${version ?? ''}`;
}

/** `args` with one word changed so that the command installs `pinned`, if there is such a word. */
export function pinArguments(command: string, args: string[], pinned: PackageRef): string[] | undefined {
  const rewritings = args.flatMap((arg, at) =>
    [...arg.matchAll(WORD)]
      .filter(([word]) => READERS[pinned.ecosystem](word)?.name === pinned.name)
      .map(({ 0: word, index }) =>
        args.with(at, arg.slice(0, index) + specifier(pinned, word) + arg.slice(index + word.length)),
      ),
  );
  // The name may also stand there as the command to run, or as an argument of the server's.
  return rewritings.find((rewritten) => {
    const found = packagesOf(command, rewritten).filter(({ name }) => name === pinned.name);
    return found.length === 1 && found[0]?.version === pinned.version;
  });
}
