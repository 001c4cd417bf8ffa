// Globs as Hermes reads them: `*`, `?`, `[a-z]` and `[!a-z]`. Path-glob libraries would also give
// a meaning to `/`, a leading `.` or `!`, braces and parentheses, which tool names may contain.

type Token = '*' | ((character: string) => boolean);

const TOKEN = /\[(!?)([^!][^\]]*|(?<=!)![^\]]*)\]|./gsu;

function inSet(members: string): (character: string) => boolean {
  const ranges = Array.from(members.matchAll(/(.)(?:-(.))?/gsu), ([, from = '', to = from]) => ({
    from,
    to,
  }));
  return (character) => ranges.some(({ from, to }) => from <= character && character <= to);
}

function tokenOf([text, negated, members]: RegExpExecArray): Token {
  if (text === '*') return text;
  if (members === undefined) return (character) => text === '?' || character === text;
  const isMember = inSet(members);
  return negated ? (character) => !isMember(character) : isMember;
}

/** Only ever returns to the latest star, so no name can make it backtrack the way a regular expression would. */
function fits(tokens: Token[], characters: string[]): boolean {
  let next = 0;
  let star: { next: number; at: number } | undefined;
  for (let at = 0; at < characters.length;) {
    const token = tokens[next++];
    if (token === '*') star = { next, at };
    else if (token?.(characters[at] ?? '')) at++;
    else if (star) [next, at] = [star.next, ++star.at];
    else return false;
  }
  return tokens.slice(next).every((token) => token === '*');
}

export const isGlob = (pattern: string): boolean => /[*?[]/.test(pattern);

/** A pattern always matches its own text, so a tool named `get[0]` can be listed as it is. */
export function globMatcher(pattern: string): (name: string) => boolean {
  const tokens = Array.from(pattern.matchAll(TOKEN), tokenOf);
  return (name) => name === pattern || fits(tokens, Array.from(name));
}
