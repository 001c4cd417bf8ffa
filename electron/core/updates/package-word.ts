import type { PackageRef } from '#shared/server';
import { pinArguments } from '#core/packages/pin';

/** No entry names this version, so pinning to it shows which word names the package. */
const PROBE = '0.0.0-0';

/** The word of an entry's arguments that names its package, such as `name@^1` or `--from=name==1.2`. */
export interface PackageWord {
  text: string;
  /** Which argument holds it. */
  at: number;
  /** The version, tag or range in it. Empty for a bare name. */
  wanted: string;
  /** The arguments with another word in its place. */
  replacedBy: (word: string) => string[];
}

const piecesOf = (arg = ''): string[] => arg.split(/(\s+)/);

export function packageWord(command: string, args: string[], subject: PackageRef): PackageWord | undefined {
  const probed = pinArguments(command, args, { ...subject, version: PROBE });
  const at = args.findIndex((arg, index) => probed && arg !== probed[index]);
  const [pieces, probedPieces] = [piecesOf(args[at]), piecesOf(probed?.[at])];
  const position = pieces.findIndex((piece, index) => piece !== probedPieces[index]);
  const text = pieces[position];
  if (text === undefined) return undefined;
  return {
    text,
    at,
    wanted: text.replace(/^(?:--[\w-]+=)?@?[\w./-]+(?:\[[^\]]*\])?@?/, ''),
    replacedBy: (word) => args.with(at, pieces.with(position, word).join('')),
  };
}
