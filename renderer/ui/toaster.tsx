import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import type { ReactNode } from 'react';
import { useT } from '../stores/language';
import { dismissToast, useToasts } from '../stores/toasts';
import { Button } from './button';
import styles from './overlay.module.css';
import { TONE_ICONS } from './tone';

/** Shows what `toast()` was given. One that must be read or acted on stays longer. */
export function Toaster(): ReactNode {
  const t = useT();
  const { toasts } = useToasts();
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
            onOpenChange={() => dismissToast(id)}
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
