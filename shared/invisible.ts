const INVISIBLE = String.raw`(?:(?![\t\n\r])[\p{Default_Ignorable_Code_Point}\p{Cc}])`;

/** Where invisible characters are part of ordinary writing. */
const ORDINARY = [
  String.raw`(?<=\p{Emoji})[\uFE0E\uFE0F]`,
  String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`,
  // The flags of England, Scotland and Wales.
  String.raw`\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}`,
  // Joiners and direction marks in Hebrew, Arabic and the Indic scripts.
  String.raw`(?<=[\u0590-\u0DFF])[\u200C-\u200F]`,
];

const EACH = new RegExp(INVISIBLE, 'gu');
const STRETCH = new RegExp(`(${INVISIBLE}{1,1000})`, 'u');
const RUNS = new RegExp(`${ORDINARY.join('|')}|(${INVISIBLE}{1,8})`, 'gu');
const TAGS = /[\u{E0020}-\u{E007E}]/gu;
const TAG_OFFSET = 0xe0000;
const CONTEXT = 20;

const codeOf = (character: string): number => character.codePointAt(0) ?? 0;

export function spellOut(text: string): string {
  return text.replace(EACH, (found) => `<U+${codeOf(found).toString(16).toUpperCase().padStart(4, '0')}>`);
}

/** Visible and invisible stretches by turns, starting with a visible one. */
export const splitAtInvisible = (text: string): string[] => text.split(STRETCH);

/** The first invisible characters that have no business being there, with the text around them. */
export function hiddenPassage(text: string): string | undefined {
  for (const { 1: run, index } of text.matchAll(RUNS)) {
    if (run) return text.slice(Math.max(0, index - CONTEXT), index + run.length + CONTEXT);
  }
  return undefined;
}

/** The text as a model reads it: Unicode tags become the ASCII that they mirror, and the rest are dropped. */
export function reveal(text: string): string {
  return text.replace(TAGS, (tag) => String.fromCodePoint(codeOf(tag) - TAG_OFFSET)).replace(EACH, '');
}
