/** In a Windows path, a backslash before the closing quote ends a folder's name. Elsewhere it escapes the quote. */
const DOUBLE = String.raw`"((?:[A-Za-z]:|\.\.?|%\w+%|\\)\\[^"]*|(?:\\"|[^"])*)"`;
const WORD = new RegExp(String.raw`(?:${DOUBLE}|'[^']*'|\\[ "']|[^\s"'])+`, 'g');
const QUOTING = new RegExp(String.raw`${DOUBLE}|'([^']*)'|\\([ "'])`, 'g');

/**
 * The words of a command line, or `null` if a quote is left open. Unlike a POSIX shell's parser, it leaves
 * `C:\Users`, `${VAR}`, globs and a URL's `&` and `#` as typed, since no shell will run the result.
 */
export function splitWords(line: string): string[] | null {
  if (line.replace(WORD, '').trim() !== '') return null;
  return (line.match(WORD) ?? []).map((word) =>
    word.replace(
      QUOTING,
      (_match, double?: string, single?: string, escaped?: string) =>
        double?.replaceAll('\\"', '"') ?? single ?? escaped ?? '',
    ),
  );
}
