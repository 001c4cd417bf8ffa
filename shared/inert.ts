// What a terminal obeys, and the marks that reverse the direction of text.
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** Writes each of them as JSON would escape it. */
export const escapeControls = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** JSON that is safe to print. It reads back as the same value. */
export const inertJson = (value: unknown, indent?: number): string =>
  escapeControls(JSON.stringify(value, null, indent));

/** For a word of a project's file. Quotes keep it from passing for a line or a word of Talaria's own. */
export const quotedUnlessPlain = (text: string): string =>
  /^[\w@%+=:,./${}[\]~-]+$/.test(text) ? text : escapeControls(JSON.stringify(text));
