import type { ReactNode } from 'react';
import { create } from 'zustand';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';

const useDismissed = create<string | null>(() => null);

/** Shown above every page while events are not being saved, and after a damaged history was set aside. */
export function HistoryNotices(): ReactNode {
  const t = useT();
  const { problem, notice } = useSlice('history');
  const dismissed = useDismissed();
  return (
    <>
      {problem && (
        <Callout banner tone="warning">
          {t(problem)}
        </Callout>
      )}
      {notice && notice.message !== dismissed && (
        <Callout
          banner
          tone="warning"
          actions={
            <Button small onClick={() => useDismissed.setState(notice.message, true)}>
              {t('common:dismiss')}
            </Button>
          }
        >
          {t(notice)}
        </Callout>
      )}
    </>
  );
}
