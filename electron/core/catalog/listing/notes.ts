import { say, type Message } from '#shared/message';

const NOTES_OF_A_KIND = 10;

/** A server's text, cut to a length that fits in a sentence. */
export function clip(text: string, length = 200): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Words the first few cases and counts the rest, so that a server cannot flood its own row. */
export function notesAbout<Case>(cases: Case[], word: (item: Case) => Message): Message[] {
  const notes = cases.slice(0, NOTES_OF_A_KIND).map(word);
  const count = cases.length - notes.length;
  return count > 0 ? [...notes, say('catalog:more', { count })] : notes;
}
