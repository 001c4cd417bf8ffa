import type { ConfigKey } from './config-keys';
import type { host } from './locales/en/host';
import { say, type Message, type PhraseValues } from './message';

/** Every cause has a summary and a next step in the `failures` catalog, which is what defines it. */
export type Cause = keyof typeof host.failures;

/** A value for one key of a server's entry, which the user may choose in order to get past a refusal. */
export interface Remedy {
  key: ConfigKey;
  value: string | number | boolean | string[];
  /** What it does, short enough for a button. */
  label: Message;
}

/** A remedy's value as the config would have it. */
export const yamlOf = ({ value }: Remedy): string =>
  Array.isArray(value) ? `[${value.join(', ')}]` : String(value);

/** Why a server cannot be reached, told the same way in the panel and by the commands. */
export interface Failure {
  cause: Cause;
  summary: Message;
  nextStep: Message;
  /** Raw lines that back the summary: the end of stderr, the PATH searched, a response body. */
  evidence: string[];
  remedies?: Remedy[];
  /** The sandbox rules that would allow what was blocked. */
  hostRules?: string[];
  /** The server has asked to be left alone until this date. */
  notBefore?: number;
}

export function failure(cause: Cause, values: PhraseValues = {}, evidence: string[] = []): Failure {
  return {
    cause,
    summary: say(`failures:${cause}.summary`, values),
    nextStep: say(`failures:${cause}.next`, values),
    evidence,
  };
}

export class FailureError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.summary.message);
  }
}

/** A line of a program's output that names an error. It is not indented, unlike the fields of a printed error object. */
export const HEADLINE =
  /^(\S.{0,120})?(Error|Exception)\b.{0,40}:|^(panic|fatal|error)\b.*:|^thread .* panicked/i;

const LAST_WORDS = 3;

/** What a server that ended said about it: the line that names an error, or else its last few. */
export function lastWords({ cause, evidence }: Failure): string[] {
  if (cause !== 'exited' && cause !== 'killed') return [];
  const headline = evidence.findLast((line) => HEADLINE.test(line));
  return headline === undefined ? evidence.slice(-LAST_WORDS) : [headline];
}

/** Stack frames, carets, rules and a runtime's sign-off. */
const NOISE =
  /^\s*(at\s|File ".*", line \d|throw\s|raise\s|Traceback \(|Node\.js v\d|npm (error|ERR!) (A complete log|code\s)|[^\p{L}]*$)/u;
const COMPLAINT =
  /error|fatal|fail|cannot|can't|could not|unable|missing|required|invalid|denied|not (found|set)|no such/i;

/** Where there is room for one line only: the one that most likely says what went wrong. */
export function tellingLine(output: string[]): string | undefined {
  const lines = output.filter((line) => !NOISE.test(line));
  const line = lines.findLast((one) => HEADLINE.test(one)) ?? lines.findLast((one) => COMPLAINT.test(one));
  return (line ?? lines.at(-1))?.trim();
}
