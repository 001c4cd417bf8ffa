// Finds where values stand in JSON text that `JSON.parse` has already accepted, so nothing here validates.

export interface Span {
  start: number;
  end: number;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

export function stringEnd(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); ; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

/** The position of the comma or bracket that follows the value at `start`. */
function delimiterAfter(text: string, start: number): number {
  for (let at = start, depth = 0; ; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(text, at) - 1;
    else if (opens(code)) depth++;
    else if (depth === 0 && (code === COMMA || closes(code))) return at;
    else if (closes(code)) depth--;
  }
}

function trimmed(text: string, start: number, end: number): Span {
  while (start < end && text.charCodeAt(start) <= 0x20) start++;
  while (start < end && text.charCodeAt(end - 1) <= 0x20) end--;
  return { start, end };
}

/** The value of each member of an object. Of two equal keys the later wins, as in `JSON.parse`. */
export function memberSpans(text: string): Map<string, Span> {
  const spans = new Map<string, Span>();
  for (let keyStart = text.indexOf('"'); keyStart !== -1;) {
    const keyEnd = stringEnd(text, keyStart);
    const start = text.indexOf(':', keyEnd) + 1;
    const end = delimiterAfter(text, start);
    const key = text.slice(keyStart + 1, keyEnd - 1);
    spans.set(key.includes('\\') ? String(JSON.parse(`"${key}"`)) : key, trimmed(text, start, end));
    keyStart = text.indexOf('"', end);
  }
  return spans;
}

/** Each item of an array. */
export function itemSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf('['); !closes(text.charCodeAt(at));) {
    const end = delimiterAfter(text, at + 1);
    const span = trimmed(text, at + 1, end);
    if (span.end > span.start) spans.push(span);
    at = end;
  }
  return spans;
}

/** In JSON a line break can only be white space. In a pipe or an event stream it would end the message. */
export const onOneLine = (text: string): string =>
  text.includes('\n') || text.includes('\r') ? text.replace(/[\r\n]/g, ' ') : text;
