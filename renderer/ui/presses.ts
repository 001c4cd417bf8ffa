import { useEffect, useState, type KeyboardEventHandler } from 'react';
import { create } from 'zustand';

// The rules that keep a key or a click from acting on something that it was not meant for.

let lastPressAt = -Infinity;

/** Holding Enter or Space would press a button again and again, and Escape would close one thing after another. */
function repeatsPress({ repeat, key, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
  if (!repeat || !(target instanceof HTMLElement)) return false;
  if (key === 'Escape') return true;
  if (key === ' ') return target.matches('button');
  const isText = target.isContentEditable || target.matches('textarea');
  return key === 'Enter' && (!isText || ctrlKey || metaKey);
}

const DOUBLE_CLICK = { ms: 500, pixels: 4 };

/** Dialogs close and menus open on `pointerdown`, which unlike `click` does not count itself. */
function landsOnWhatFirstOpened(first: PointerEvent | undefined, second: PointerEvent): boolean {
  return (
    first !== undefined &&
    first.target !== second.target &&
    second.timeStamp - first.timeStamp < DOUBLE_CLICK.ms &&
    Math.hypot(second.x - first.x, second.y - first.y) <= DOUBLE_CLICK.pixels
  );
}

/** `data-repeats` marks a control that people press several times on purpose, and that does no harm. */
function repeatsClick({ detail, target }: MouseEvent): boolean {
  return detail > 1 && !(target instanceof Element && target.closest('[data-repeats]'));
}

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Makes a double click or a held key act once, anywhere in the window. A button cannot see to that itself,
 * because the second click lands on whatever the first one has put under the pointer.
 */
export function watchPresses(): void {
  const note = (): void => void (lastPressAt = performance.now());
  for (const type of ['keydown', 'pointerdown']) window.addEventListener(type, note, true);
  window.addEventListener('focus', note);
  let previous: PointerEvent | undefined;
  window.addEventListener(
    'pointerdown',
    (event) => {
      if (landsOnWhatFirstOpened(previous, event)) event.stopPropagation();
      previous = event;
    },
    true,
  );
  window.addEventListener('click', (event) => repeatsClick(event) && drop(event), true);
  window.addEventListener('keydown', (event) => repeatsPress(event) && drop(event), true);
}

/**
 * An `onKeyDown` for a dialog or a menu. Radix gives Escape only to the layer that came last, which may be a toast.
 * Every other layer marks the key as handled.
 */
export function onMissedEscape(close: (() => void) | undefined): KeyboardEventHandler {
  return (event) => {
    if (event.key !== 'Escape' || event.defaultPrevented || event.nativeEvent.isComposing) return;
    event.preventDefault();
    close?.();
  };
}

/** Runs once no key or button has been pressed for `ms`. Answers a function that calls it off. */
export function afterPause(ms: number, run: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const check = (): void => {
    const left = lastPressAt + ms - performance.now();
    if (left > 0) timer = setTimeout(check, left);
    else run();
  };
  timer = setTimeout(check);
  return () => clearTimeout(timer);
}

/** How many prompts are open. What one of them has covered is armed anew when it goes. */
export const useOpenPrompts = create<number>(() => 0);

/** Longer than the gap in a double click or between typed keys, and shorter than reading a line. */
const ARMING_MS = 600;

/**
 * Whether what `subject` stands for may be answered: it has been on show, in the window that has the focus, while
 * the user's hands were still. When `subject` changes, that starts again.
 */
export function useArmed(subject: string): boolean {
  const shown = `${useOpenPrompts()} ${subject}`;
  const [state, setState] = useState({ shown, isArmed: false });
  if (state.shown !== shown) setState({ shown, isArmed: false });
  useEffect(() => {
    const since = performance.now();
    const timer = setInterval(() => {
      if (!document.hasFocus() || performance.now() - Math.max(since, lastPressAt) < ARMING_MS) return;
      clearInterval(timer);
      setState({ shown, isArmed: true });
    }, 50);
    return () => clearInterval(timer);
  }, [shown]);
  return state.isArmed;
}
