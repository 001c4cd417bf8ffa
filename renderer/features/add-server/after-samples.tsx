import type { ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Dialog } from '../../ui/dialog';

/** A server is added to the user's own config, so its names and secrets must be judged against that one. */
export function AfterSamples({ onClose, children }: { onClose: () => void; children: ReactNode }): ReactNode {
  const t = useT();
  if (useSlice('config').origin !== 'samples') return children;
  const leave = (
    <ActionButton variant="primary" action={() => perform('config.useSamples', { on: false })}>
      {t('shell:samples.leave')}
    </ActionButton>
  );
  return (
    <Dialog title={t('addServer:afterSamples.title')} confirm={leave} onClose={onClose}>
      <p>{t('addServer:afterSamples.text')}</p>
    </Dialog>
  );
}
