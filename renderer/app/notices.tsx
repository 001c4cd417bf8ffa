import { useState, type ReactNode } from 'react';
import { useSlice } from '../stores/host';
import { useT } from '../stores/language';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';

/** Shown above every page while events are not being saved, and after a stored file was set aside or refused. */
export function Notices(): ReactNode {
  const t = useT();
  const { problem, notice } = useSlice('history');
  const notices = [...useSlice('storageNotices'), ...(notice ? [notice] : [])];
  const [dismissed, setDismissed] = useState<string[]>([]);
  return (
    <>
      {problem && (
        <Callout banner tone="warning">
          {t(problem)}
        </Callout>
      )}
      {notices
        .filter(({ message }) => !dismissed.includes(message))
        .map((shown) => (
          <Callout
            key={shown.message}
            banner
            tone="warning"
            actions={
              <Button small onClick={() => setDismissed([...dismissed, shown.message])}>
                {t('common:dismiss')}
              </Button>
            }
          >
            {t(shown)}
          </Callout>
        ))}
    </>
  );
}
