import { Payload } from '#core/base/payload';
import { isSecretByName } from './judge';
import { CREDENTIALS, REFERENCE, SHORTEST_SECRET, type CredentialPattern, CUT } from './scrub-patterns';
import { mapStrings } from './scrub-strings';
import { inJson } from './json-spellings';

export const REDACTED = '[REDACTED]';

// Replacing one credential can bring another into view, so passes repeat until nothing changes.
const MOST_PASSES = 5;

const SHORTEST_START = 4;

/** Replaces credentials in text: those with a well-known shape, and the secrets it was told about. */
export class Scrubber {
  private readonly sources = new Map<string, string[]>();
  private spellings: string[] = [];
  private unpinned: string[] = [];
  private copy: Scrubber | undefined;

  constructor(private readonly credentials = CREDENTIALS) {}

  /** Replaces what `source` gave before. Values shorter than 8 characters are ignored. */
  setSecrets(source: string, values: string[]): void {
    if (values.length > 0) this.sources.set(source, values.flatMap(spellingsOf));
    else if (!this.sources.delete(source)) return;
    this.spellings = [...new Set([...this.sources.values()].flat())];
    this.copy = undefined;
  }

  /** A scrubber of the secrets that are known now, and of no shapes. It keeps them when this one forgets them. */
  get known(): Scrubber {
    if (this.copy) return this.copy;
    this.copy = new Scrubber([]);
    this.copy.spellings = this.spellings;
    return this.copy;
  }

  /** Values that are no secrets, but that stored pins lack. Only `scrubForStorage` replaces them. */
  setUnpinned(values: string[]): void {
    this.unpinned = [...new Set(values.flatMap(spellingsOf))];
  }

  get knowsSecrets(): boolean {
    return this.spellings.length + this.unpinned.length > 0;
  }

  scrubForStorage(text: string): string {
    return this.scrubOnce(text, [], this.unpinned);
  }

  /** Replaces the secrets that it was told about, and nothing that only has the shape of one. */
  scrubKnown(text: string): string {
    return this.scrubOnce(text, []);
  }

  scrub(text: string): string {
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      const scrubbed = this.scrubOnce(text, this.credentials);
      if (scrubbed === text) return text;
      text = scrubbed;
    }
    return REDACTED;
  }

  // Everything is marked before anything is replaced, so that of two overlapping secrets no part is left.
  private scrubOnce(text: string, patterns: readonly CredentialPattern[], others: string[] = []): string {
    let marks: Uint8Array | undefined;
    const mark = (start: number, length: number): void => {
      (marks ??= new Uint8Array(text.length)).fill(1, start, start + length);
    };
    const markEvery = (part: string): void => {
      for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + part.length)) {
        mark(at, part.length);
      }
    };

    for (const { pattern, confirms } of patterns) {
      pattern.lastIndex = 0;
      for (let match; (match = pattern.exec(text));) {
        const [, credential = ''] = match;
        if (confirms?.(credential) ?? true) mark(pattern.lastIndex - credential.length, credential.length);
      }
    }
    if (marks) {
      for (const { 0: name, index } of text.matchAll(REFERENCE)) marks.fill(0, index, index + name.length);
    }
    this.spellings.forEach(markEvery);
    others.forEach(markEvery);
    if (patterns === this.credentials && text.includes(CUT))
      for (const spelling of this.spellings) markBeforeCuts(text, spelling, mark);
    if (!marks) return text;
    markEvery(REDACTED);
    return replaceMarked(text, marks);
  }
}

/** Scrubs every string but binary content. Numbers keep their text; a clean payload is returned itself. */
export function scrubPayload(scrubber: Scrubber, payload: Payload): Payload {
  const text = mapStrings(payload, (value, key) =>
    isSecretByName(key, value) ? REDACTED : scrubber.scrub(value),
  );
  return text === payload.text ? payload : Payload.parse(text);
}

/** Replaces only the secrets that the scrubber was told about. For what a user must read to judge it. */
export function scrubKnownInPayload(scrubber: Scrubber, payload: Payload): Payload {
  const text = mapStrings(payload, (value) => scrubber.scrubKnown(value));
  return text === payload.text ? payload : Payload.parse(text);
}

/** The ways a secret turns up in output: whole or line by line, and plain, in JSON or in a URL. */
function spellingsOf(secret: string): string[] {
  return [secret, ...secret.split(/[\r\n]/).map((line) => line.trim())]
    .filter((part) => part.length >= SHORTEST_SECRET && part.replace(REFERENCE, '') !== '')
    .flatMap((part) => [
      part,
      ...inJson(part),
      // The round trip replaces lone surrogates, on which encodeURIComponent throws.
      encodeURIComponent(Buffer.from(part).toString()),
      new URLSearchParams({ '': part }).toString().slice(1),
    ]);
}

/** Marks each start of `secret` that a cut has left. */
function markBeforeCuts(text: string, secret: string, mark: (start: number, length: number) => void): void {
  const start = secret.slice(0, SHORTEST_START);
  for (let at = text.indexOf(start); at !== -1; at = text.indexOf(start, at + 1)) {
    let length = start.length;
    while (length < secret.length && text[at + length] === secret[length]) length++;
    if (text[at + length] === CUT) mark(at, length);
  }
}

function replaceMarked(text: string, marks: Uint8Array): string {
  const kept: string[] = [];
  let from = 0;
  for (let at = marks.indexOf(1); at !== -1; at = marks.indexOf(1, from)) {
    kept.push(text.slice(from, at));
    for (from = at; marks[from] === 1;) from++;
  }
  kept.push(text.slice(from));
  return kept.join(REDACTED);
}
