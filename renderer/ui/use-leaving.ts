import { useEffect, useEffectEvent, type FocusEvent } from 'react';
import { useHeldInput } from './close-guard';

/**
 * An `onBlur` for a field that saves on leaving. It does not save when a dialog or another window takes the focus.
 * A shortcut leaves the page without a blur, so it saves then too. Closing the window over it asks first.
 */
export function useLeaving(label: string, isTyped: boolean, save: () => void): (event: FocusEvent) => void {
  useHeldInput(label, isTyped);
  const saveAtLast = useEffectEvent(() => isTyped && save());
  useEffect(() => () => void saveAtLast(), []);
  return ({ target, relatedTarget }) => {
    const dialog = relatedTarget?.closest('[role="dialog"], [role="alertdialog"]');
    const isInterrupted = document.activeElement === target || (dialog && !dialog.contains(target));
    if (!isInterrupted) save();
  };
}
