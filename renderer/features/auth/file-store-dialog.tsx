import { useState, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';

/** The file store is only ever chosen by the user, after this warning. */
export function FileStoreDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const confirm = (
    <ActionButton
      variant="primary"
      action={() => perform('settings.update', { tokenStore: 'file' }).then(onClose)}
    >
      {t('signIn:fileStore.confirm')}
    </ActionButton>
  );
  return (
    <Dialog title={t('signIn:fileStore.title')} confirm={confirm} onClose={onClose}>
      <p>{t('signIn:fileStore.plain')}</p>
      <Callout tone="warning">{t('signIn:fileStore.shared')}</Callout>
    </Dialog>
  );
}

/** For a machine with no keychain. */
export function FileStoreOffer(): ReactNode {
  const t = useT();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button small onClick={() => setAsking(true)}>
        {t('signIn:fileStore.offer')}
      </Button>
      {asking && <FileStoreDialog onClose={() => setAsking(false)} />}
    </>
  );
}
