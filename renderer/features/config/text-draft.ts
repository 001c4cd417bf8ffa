import { create } from 'zustand';
import type { ConfigText } from '#shared/edits';

export interface TextDraft {
  /** The file as it was when the user began to type. */
  base: ConfigText;
  text: string;
}

/** Unsaved text by the file's path. It lives outside React, so that leaving the page loses nothing. */
export const useTextDrafts = create<ReadonlyMap<string, TextDraft>>(() => new Map());

export function keepDraft(path: string, draft: TextDraft | null): void {
  const drafts = new Map(useTextDrafts.getState());
  if (draft && draft.text !== editable(draft.base.text)) drafts.set(path, draft);
  else drafts.delete(path);
  useTextDrafts.setState(drafts, true);
}

/** The host puts CRLF back. A file that mixes line ends is edited with its CRs in place, so that each survives. */
export function editable(text: string): string {
  return /(?<!\r)\n|\r(?!\n)/.test(text) ? text : text.replaceAll('\r\n', '\n');
}
