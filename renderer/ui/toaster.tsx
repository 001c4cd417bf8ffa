import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import { useRef, type ReactNode } from 'react';
import { useT } from '../stores/language';
import { dismissToast, useToasts } from '../stores/toasts';
import { Button } from './button';
import styles from './overlay.module.css';
import { TONE_ICONS } from './tone';

/** Shows what `toast()` was given. One that must be read or acted on stays longer. */
export function Toaster(): ReactNode {
  const t = useT();
  const { toasts } = useToasts();
  // An Escape that is meant for a dialog, a menu or a field must not take an Undo away.
  const isStrayEscape = useRef(false);
  const noteEscape = ({ target }: KeyboardEvent): void => {
    isStrayEscape.current =
      target instanceof Element && target.closest('[role=dialog], [role=menu], input') !== null;
  };
  const close = (id: number): void => {
    if (!isStrayEscape.current) dismissToast(id);
    isStrayEscape.current = false;
  };
  return (
    <Toast.Provider label={t('common:notification')}>
      {toasts.map(({ id, text, values, tone = 'success', action }) => {
        const Icon = TONE_ICONS[tone];
        return (
          <Toast.Root
            key={id}
            className={styles.toast}
            data-tone={tone}
            duration={action || tone === 'danger' ? 12_000 : 4000}
            open
            onEscapeKeyDown={noteEscape}
            onOpenChange={() => close(id)}
          >
            <Icon />
            <Toast.Description>{t(text, values)}</Toast.Description>
            {action && (
              <Toast.Action asChild altText={t(action.label)}>
                <Button small onClick={action.run}>
                  {t(action.label)}
                </Button>
              </Toast.Action>
            )}
            <Toast.Close asChild>
              <Button small variant="ghost" icon={X} aria-label={t('common:dismiss')} />
            </Toast.Close>
          </Toast.Root>
        );
      })}
      <Toast.Viewport className={styles.toasts} label={t('common:notifications')} />
    </Toast.Provider>
  );
}
