import { createContext, use, useEffect, useEffectEvent, useId, useLayoutEffect, useState } from 'react';
import { reportUnsaved } from '../stores/unsaved';

/** Counts one more field with unsaved input, until the function that it returns is called. */
type Hold = () => () => void;

export const HoldInput = createContext<Hold | null>(null);

/** True inside a page, whose dialogs go when it is left. */
export const InPage = createContext(false);

/** Tells the dialog around a control, if there is one, that closing it would lose something. */
export function useUnsavedInput(isUnsaved: boolean): void {
  const hold = use(HoldInput);
  // Not a plain effect: on a busy machine, the next click could come before it.
  useLayoutEffect(() => (isUnsaved ? hold?.() : undefined), [hold, isUnsaved]);
}

type Ask = (next: () => void) => void;

const pageDialogs: Ask[] = [];

/** Runs `leave`, once the user has let go of any input that would vanish with the page. */
export function leavePage(leave: () => void): void {
  const ask = pageDialogs.at(-1);
  if (ask) ask(leave);
  else leave();
}

export interface CloseGuard {
  hold: Hold;
  /** For every way of closing that may be a slip: Escape, a click outside, the corner's cross. */
  dismiss: () => void;
  /** The answers, while the user is being asked. */
  question: { keep: () => void; discard: () => void } | null;
}

/** Counts the fields of a modal that hold unsaved input. While any does, the window asks before it closes. */
export function useHeldInput(title: string, holdsMore = false): { hold: Hold; isUnsaved: boolean } {
  const id = useId();
  const [fields, setFields] = useState(0);
  const [hold] = useState((): Hold => () => {
    setFields((count) => count + 1);
    return () => setFields((count) => count - 1);
  });
  const isUnsaved = holdsMore || fields > 0;
  useEffect(() => {
    if (!isUnsaved) return;
    reportUnsaved(id, [() => title]);
    return () => reportUnsaved(id, []);
  }, [id, title, isUnsaved]);
  return { hold, isUnsaved };
}

/** The one rule for closing a dialog. `holdsMore` is for what no field holds, such as a token that is shown once. */
export function useCloseGuard(title: string, holdsMore: boolean, onClose: () => void): CloseGuard {
  const isInPage = use(InPage);
  const { hold, isUnsaved } = useHeldInput(title, holdsMore);
  const [asked, setAsked] = useState<{ focused: Element | null; next?: () => void } | null>(null);
  if (asked && !isUnsaved) setAsked(null);

  const ask = (next?: () => void): void =>
    setAsked({ focused: asked?.focused ?? document.activeElement, next });
  const askToLeave = useEffectEvent(ask);
  useEffect(() => {
    if (!isUnsaved || !isInPage) return;
    const own: Ask = (next) => askToLeave(next);
    pageDialogs.push(own);
    return () => void pageDialogs.splice(pageDialogs.indexOf(own), 1);
  }, [isUnsaved, isInPage]);

  const keep = (): void => {
    setAsked(null);
    if (asked?.focused instanceof HTMLElement) asked.focused.focus();
  };
  const discard = (): void => {
    onClose();
    asked?.next?.();
  };
  return {
    hold,
    dismiss: asked ? keep : isUnsaved ? () => ask() : onClose,
    question: asked && { keep, discard },
  };
}
