import { structuredPatch } from 'diff';
import { replaceSecret, secretsIn } from '#core/config/secret-values';
import { REDACTED, type Scrubber } from '#core/secrets/scrubber';
import { isSecretName } from '#shared/secret-names';
import type { FileChange } from '#shared/connect';
import { readDocument } from '../import/documents';
import type { AppDocument } from './app-document';

const CONTEXT_LINES = 2;
/** A key and a value of 8 or more characters that is no variable, in JSON, TOML or YAML. */
const PAIR = /([\w.-]+)(["']? *[:=] *["']?(?:Bearer )?)(?!Bearer )([^\s"'${[][^\s"']{7,})/g;
/** The same for an option and the argument after it. */
const OPTION = /(--[\w-]+)(["']?,?\s+(?:- )?["']?)([^\s"'${[-][^\s"',\]]{7,})/g;

/** Lines near the change may belong to an entry that does not read as a server, or to the app's other settings. */
function withoutNamedSecrets(text: string): string {
  const hide = (pair: string, key: string, gap: string): string =>
    isSecretName(key) ? key + gap + REDACTED : pair;
  return text.replace(PAIR, hide).replace(OPTION, hide);
}

function secretsOf({ text, format, app }: AppDocument): string[] {
  const { servers } = readDocument(text, format.name, { app });
  return servers.flatMap(({ config }) => secretsIn(config).map(({ value }) => value));
}

/** The lines that differ and a few around them, without secrets. Empty if nothing differs. */
export function shownChange(before: AppDocument, after: AppDocument, scrubber: Scrubber): FileChange[] {
  if (before.text === after.text) return [];
  const secrets = [before, after].flatMap(secretsOf);
  const hide = (line: string): string =>
    secrets.reduce(
      (rest, secret) => rest.replace(/[^"']+/g, (part) => replaceSecret(part, secret, REDACTED)),
      line,
    );
  const { hunks } = structuredPatch('', '', before.text, after.text, '', '', { context: CONTEXT_LINES });
  const side = (sign: string): string =>
    hunks
      .map(({ lines }) =>
        lines
          .filter((line) => line.startsWith(' ') || line.startsWith(sign))
          .map((line) => `${hide(line.slice(1).trimEnd())}\n`)
          .join(''),
      )
      .join('…\n');
  const shown = (sign: string): string => scrubber.scrub(withoutNamedSecrets(side(sign)));
  return [{ path: before.path, before: shown('-'), after: shown('+') }];
}
