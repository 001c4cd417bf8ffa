import { useState, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Stack } from '../../ui/layout';

/** For a machine with no keychain. The file store is only ever chosen by the user, after its warning. */
export function FileStoreOffer(): ReactNode {
  const t = useT();
  const [asking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  const footer = (
    <>
      <Button onClick={close}>{t('common:cancel')}</Button>
      <ActionButton
        variant="primary"
        action={() => perform('settings.update', { tokenStore: 'file' }).then(close)}
      >
        {t('signIn:fileStore.confirm')}
      </ActionButton>
    </>
  );
  return (
    <>
      <Button small onClick={() => setAsking(true)}>
        {t('signIn:fileStore.offer')}
      </Button>
      {asking && (
        <Dialog title={t('signIn:fileStore.title')} onClose={close} footer={footer}>
          <Stack>
            <p>{t('signIn:fileStore.plain')}</p>
            <Callout tone="warning">{t('signIn:fileStore.shared')}</Callout>
          </Stack>
        </Dialog>
      )}
    </>
  );
}
