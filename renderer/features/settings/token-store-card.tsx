import { useState, type ReactNode } from 'react';
import { TOKEN_STORES } from '#shared/auth';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Field, Select } from '../../ui/field';
import { Card } from '../../ui/page';

export function TokenStoreCard(): ReactNode {
  const t = useT();
  const { tokenStore } = useSlice('settings');
  const [asking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  const warning = <Callout tone="warning">{t('signIn:fileStore.shared')}</Callout>;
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
    <Card title={t('settings:tokens.title')}>
      <Field inline label={t('settings:tokens.label')} hint={t('settings:tokens.hint')}>
        <Select
          options={TOKEN_STORES.map((value) => ({ value, label: t(`settings:tokens.${value}`) }))}
          value={tokenStore}
          onChange={(next) =>
            next === 'file' ? setAsking(true) : void perform('settings.update', { tokenStore: next })
          }
        />
      </Field>
      {tokenStore === 'file' && warning}
      {asking && (
        <Dialog title={t('signIn:fileStore.title')} footer={footer} onClose={close}>
          <p>{t('signIn:fileStore.plain')}</p>
          {warning}
        </Dialog>
      )}
    </Card>
  );
}
