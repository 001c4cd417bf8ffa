import { create } from 'zustand';
import type { Message, PhraseValues } from '#shared/message';
import { sentenceOf, type TextKey } from './language';

export interface Toast {
  text: TextKey | Message;
  values?: PhraseValues;
  tone?: 'success' | 'danger';
  action?: { label: TextKey; run: () => void };
}

const MOST_AT_ONCE = 4;
let lastId = 0;

export const useToasts = create<{ toasts: (Toast & { id: number })[] }>(() => ({ toasts: [] }));

const wording = ({ text, values }: Toast): string =>
  JSON.stringify(typeof text === 'string' ? [text, values] : text.phrase);

/** Takes the place of an earlier toast that says the same, unless that one still offers an action. */
export function toast(content: Toast): void {
  const stays = (earlier: Toast): boolean => Boolean(earlier.action) || wording(earlier) !== wording(content);
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(stays), { ...content, id: ++lastId }].slice(-MOST_AT_ONCE),
  }));
}

export function toastError(error: unknown): void {
  toast({ text: sentenceOf(error), tone: 'danger' });
}

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown.id !== id) }));
}
