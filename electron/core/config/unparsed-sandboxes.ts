import { rulesOf, type Problem } from '#shared/config';
import type { LoadedConfig } from './loaded-config';

const LEADING_KEY = /^[\s{,]*["']?([^"':：]*)/;
const TURNS_ON = /(^|[\s{,"'])sandbox["']?\s*[:：](?!\s*(false|no|off|null)\b)/i;

interface SandboxSpan {
  server: string;
  from: number;
  to: number;
}

/** The lines of each server's `sandbox`, found by indents alone, since the text does not parse. */
function sandboxSpans(text: string, isServer: (name: string) => boolean): SandboxSpan[] {
  const spans: SandboxSpan[] = [];
  let entry: { server: string; indent: number } | undefined;
  let open: { span: SandboxSpan; indent: number } | undefined;
  for (const [index, whole] of text.split(/\r\n?|\n/).entries()) {
    const line = whole.replace(/(^|\s)#.*/, '');
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    const key = LEADING_KEY.exec(line)?.[1] ?? '';
    if (open && indent > open.indent) open.span.to = index + 1;
    else open = undefined;
    // A tab is the usual slip, and says nothing of the depth that was meant.
    const isOutside =
      !entry || (indent <= entry.indent && !line.startsWith('\t') && (key !== 'sandbox' || isServer(key)));
    if (isOutside) entry = isServer(key) ? { server: key, indent } : undefined;
    if (!entry || !TURNS_ON.test(isOutside ? line.replace(LEADING_KEY, '') : line)) continue;
    open = { span: { server: entry.server, from: index + 1, to: index + 1 }, indent };
    spans.push(open.span);
  }
  return spans;
}

/**
 * While a file does not parse, its last good entries stay in use. That must not run a server which the file now
 * confines with no sandbox, nor one whose rules are the fault with its old ones.
 */
export function withSandboxesAwaited(
  lastGood: LoadedConfig['entries'],
  text: string,
  [problem]: Problem[],
): LoadedConfig['entries'] {
  if (!problem) return lastGood;
  const entries = new Map(lastGood);
  for (const { server, from, to } of sandboxSpans(text, (name) => lastGood.has(name))) {
    const entry = lastGood.get(server);
    const isConfined = entry && 'config' in entry && rulesOf(entry.config);
    // An unclosed bracket is noticed on the line after it.
    const isAtFault = problem.line >= from && problem.line <= to + 1;
    if (!isConfined || isAtFault) entries.set(server, { problem: { ...problem, server } });
  }
  return entries;
}
