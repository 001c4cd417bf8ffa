import type { EditPreview } from '#shared/edits';
import { replaceSecret, type SecretValue } from '#core/config/secret-values';
import { isSecret } from '#core/secrets/judge';
import { REDACTED, type Scrubber } from '#core/secrets/scrubber';

const CONTEXT_LINES = 2;
const PAIR = /^(\s*[\w.-]+:\s+)(?!.*\$\{)["']?(\S.*)/;

/** The lines that differ and a few around them. Those may be Hermes's, whose secrets are known only by their keys. */
export function excerptOf(
  { before, after }: EditPreview,
  secrets: SecretValue[],
  scrubber: Scrubber,
): EditPreview {
  const [old, now] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;

  const hide = (line: string): string =>
    secrets
      .reduce((rest, { value }) => replaceSecret(rest, value, REDACTED), line)
      .replace(PAIR, (pair, key: string, value: string) =>
        isSecret(key, value.replace(/["']$/, '')) ? key + REDACTED : pair,
      );
  const cut = (lines: string[]): string =>
    scrubber.scrub(
      lines
        .slice(Math.max(0, head - CONTEXT_LINES), lines.length - tail + CONTEXT_LINES)
        .map(hide)
        .join('\n'),
    );
  return { before: cut(old), after: cut(now) };
}
