const CONTROL_PICTURES = 0x2400;

/** Drops a terminal's colour codes, and spells out every other control and any change of text direction. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
      const code = character.charCodeAt(0);
      return code < 0x20
        ? String.fromCharCode(CONTROL_PICTURES + code)
        : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
    })
    .replace(/␛\[[\d;]*m/g, '');
}

/** A test for text that holds every word of `query`, in any order and any case. */
export function matcher(query: string): (...texts: (string | undefined)[]) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => {
    if (words.length === 0) return true;
    const text = texts.join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

/** Spaces around one line are a slip. The last line break of a key file is a part of it. */
export const trimValue = (text: string): string => (text.trim().includes('\n') ? text : text.trim());
