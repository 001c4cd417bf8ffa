// What a shell would have done to a pasted line before the program saw it. No shell will run the entry.

const SUBSTITUTION = String.raw`\$\([^()]*\)|\x60[^\x60]*\x60`;
const SEGMENT = new RegExp(
  String.raw`'[^']*'|"(?:${SUBSTITUTION}|\\.|[^"])*"|(?:${SUBSTITUTION}|\\.|[^'"])+`,
  'g',
);
const EXPANSION = new RegExp(
  String.raw`\\\$|${SUBSTITUTION}|\$(?:env:)?([A-Za-z_]\w*)|<\p{L}[^<>|]{0,100}\S>|;(?=\s)|&&|\|\|?`,
  'giu',
);

/** Stands where a command's output would, so that it is warned of and gets a field like any placeholder. */
export const COMMAND_OUTPUT = /<output of ([\w.-]+)>/g;

function outputOf(substitution: string): string {
  const [program = 'it'] = /[\w.-]+(?![\w./-])/.exec(substitution) ?? [];
  return program === 'pwd' ? '${PWD}' : `<output of ${program}>`;
}

function expand(segment: string): string {
  const isQuoted = segment.startsWith('"');
  return segment.replace(EXPANSION, (text, variable?: string) => {
    if (variable) return `\${${variable}}`;
    if (text === '\\$') return '$';
    if (/^[;&|]/.test(text)) return isQuoted ? text : ` ${text} `;
    const placeholder = text.startsWith('<') ? text : outputOf(text);
    return isQuoted ? placeholder : placeholder.replaceAll(' ', '\\ ');
  });
}

function withoutComment(line: string): string {
  for (const { 0: segment, index } of line.matchAll(SEGMENT)) {
    const at = /^['"]/.test(segment) ? -1 : segment.search(/\s#\s/);
    if (at >= 0) return line.slice(0, index + at);
  }
  return line;
}

/** Outside single quotes, `$NAME` becomes `${NAME}` and `$(command)` a placeholder. `<your key>` stays one word. */
export function expandShellText(line: string): string {
  return withoutComment(line).replace(SEGMENT, (segment) =>
    segment.startsWith("'") ? segment : expand(segment),
  );
}
