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

/** Takes the place of an earlier toast that says the same thing. */
export function toast(content: Toast): void {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ text }) => text !== content.text), { ...content, id: ++lastId }].slice(
      -MOST_AT_ONCE,
    ),
  }));
}

export function toastError(error: unknown): void {
  toast({ text: sentenceOf(error), tone: 'danger' });
}

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown.id !== id) }));
}
