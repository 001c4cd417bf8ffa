import { stripVTControlCharacters } from 'node:util';
import type { Problem } from '#shared/config';
import type { Failure } from '#shared/failure';
import { escapeControls } from '#shared/inert';

// Control characters, and the marks that reverse the direction of text.
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a server must not move the cursor or recolour the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replaceAll('\r\n', '\n').replace(UNPRINTABLE, '\ufffd');
}

export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

/** Prints text that more will follow on the same line. */
export function printPart(text: string): void {
  process.stdout.write(plain(text));
}

export function warn(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

/** Prints JSON text on one line. JSON itself allows the controls that are escaped here, and terminals obey some. */
export function printJsonText(json: string): void {
  process.stdout.write(`${escapeControls(json.replace(/[\r\n]/g, ''))}\n`);
}

export function printJson(value: unknown): void {
  printJsonText(JSON.stringify(value));
}

const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/gu;
const widthOf = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => plain(cell).replace(/\s+/g, ' ')));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0),
  );
  const pad = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** For a command that the user is offered to copy. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function firstLine(text: string, most = 90): string {
  const line = text.trim().split('\n', 1)[0] ?? '';
  return line.length > most ? `${line.slice(0, most - 1)}…` : line;
}

export function describeFailure({ summary, nextStep, evidence }: Failure): string {
  return [summary.message, `  ${nextStep.message}`, ...evidence.map((line) => `  | ${line}`)].join('\n');
}

export function describeProblem(path: string, { line, severity, server, message }: Problem): string {
  return `${path}:${line}: ${severity}: ${server === null ? '' : `${server}: `}${message}`;
}

/** A failure in JSON output: `error` for people, `cause` for scripts. */
export function failureFields(failure: Failure | null): {
  error: string | null;
  cause: string | null;
  next_step: string | null;
  evidence: string[];
} {
  return {
    error: failure?.summary.message ?? null,
    cause: failure?.cause ?? null,
    next_step: failure?.nextStep.message ?? null,
    evidence: failure?.evidence ?? [],
  };
}
