import type { ConfigText } from '#shared/edits';
import { Kept } from '../../stores/kept';

export interface TextDraft {
  /** The file as it was when the user began to type. */
  base: ConfigText;
  text: string;
}

const isChanged = ({ base, text }: TextDraft): boolean => text !== editable(base.text);

/** By the file's path. */
export const TEXT_DRAFTS = new Kept<TextDraft | null>(null, (draft, { part = '' }) =>
  draft && isChanged(draft) ? () => part : undefined,
);

/** The host puts CRLF back. A file that mixes line ends is edited with its CRs in place, so that each survives. */
export function editable(text: string): string {
  return /(?<!\r)\n|\r(?!\n)/.test(text) ? text : text.replaceAll('\r\n', '\n');
}
