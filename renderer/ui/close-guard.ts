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

/** The one rule for closing a dialog. `holdsMore` is for what no field holds, such as a token that is shown once. */
export function useCloseGuard(title: string, holdsMore: boolean, onClose: () => void): CloseGuard {
  const id = useId();
  const isInPage = use(InPage);
  const [fields, setFields] = useState(0);
  const [hold] = useState((): Hold => () => {
    setFields((count) => count + 1);
    return () => setFields((count) => count - 1);
  });
  const [asked, setAsked] = useState<{ focused: Element | null; next?: () => void } | null>(null);
  const isUnsaved = holdsMore || fields > 0;
  if (asked && !isUnsaved) setAsked(null);

  const ask = (next?: () => void): void =>
    setAsked({ focused: asked?.focused ?? document.activeElement, next });
  const askToLeave = useEffectEvent(ask);
  useEffect(() => {
    if (!isUnsaved) return;
    const own: Ask = (next) => askToLeave(next);
    reportUnsaved(id, [() => title]);
    if (isInPage) pageDialogs.push(own);
    return () => {
      reportUnsaved(id, []);
      if (isInPage) pageDialogs.splice(pageDialogs.indexOf(own), 1);
    };
  }, [id, title, isUnsaved, isInPage]);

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
