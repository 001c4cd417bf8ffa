import type { ErrorCode } from 'yaml';
import { say, type Message, type PhraseId } from '#shared/message';

/** Slips that show on the line itself. They explain more than the parser's view of what followed. */
const SLIPS: [RegExp, PhraseId][] = [
  [/^ *\t/, 'config:syntax.tab'],
  [/(^ *|[:-])[\u00a0\u3000]/, 'config:syntax.wideSpace'],
  [/^(<{7}|={7}|>{7})/, 'config:syntax.conflictMarker'],
  [/^\s*```/, 'config:syntax.fence'],
  [/^\s*[\w.-]+(：|:[^\s/\\]|\s*=)/, 'config:syntax.colon'],
  [/[[{,]\s*[^\s"',]*\$\{/, 'config:syntax.variableInBrackets'],
  [/[“”‘’]/, 'config:syntax.curlyQuotes'],
];

const BY_CODE: Partial<Record<ErrorCode, PhraseId>> = {
  TAB_AS_INDENT: 'config:syntax.tab',
  BAD_INDENT: 'config:syntax.indent',
  BLOCK_AS_IMPLICIT_KEY: 'config:syntax.indentOrColon',
  MULTILINE_IMPLICIT_KEY: 'config:syntax.indentOrColon',
  BAD_DQ_ESCAPE: 'config:syntax.backslash',
  BAD_SCALAR_START: 'config:syntax.needsQuotes',
  MISSING_CHAR: 'config:syntax.unclosed',
  RESOURCE_EXHAUSTION: 'config:syntax.tooDeep',
};

/** The parser's own messages quote the file, which may hold secrets, and do not say what to write. */
export function explainYamlError(code: ErrorCode, lineText: string): Message {
  const start = lineText.slice(0, 500);
  const slip = SLIPS.find(([pattern]) => pattern.test(start));
  return say(slip?.[1] ?? BY_CODE[code] ?? 'config:syntax.other');
}
