import { useState, type ReactNode } from 'react';
import { TOKEN_STORES } from '#shared/auth';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { Callout } from '../../ui/callout';
import { Field, Select } from '../../ui/field';
import { Card } from '../../ui/page';
import { FileStoreDialog } from '../auth/file-store-dialog';

export function TokenStoreCard(): ReactNode {
  const t = useT();
  const settings = useSlice('settings');
  const { tokenStoreOverride: override } = useSlice('host');
  const tokenStore = TOKEN_STORES.find((store) => store === override) ?? settings.tokenStore;
  const [asking, setAsking] = useState(false);
  return (
    <Card title={t('settings:tokens.title')}>
      <Field
        inline
        label={t('settings:tokens.label')}
        hint={override ? t('settings:tokens.overridden', { value: override }) : t('settings:tokens.hint')}
      >
        <Select
          options={TOKEN_STORES.map((value) => ({ value, label: t(`settings:tokens.${value}`) }))}
          value={tokenStore}
          disabled={override !== null}
          onChange={(next) =>
            next === 'file' ? setAsking(true) : void perform('settings.update', { tokenStore: next })
          }
        />
      </Field>
      {tokenStore === 'file' && <Callout tone="warning">{t('signIn:fileStore.shared')}</Callout>}
      {asking && <FileStoreDialog onClose={() => setAsking(false)} />}
    </Card>
  );
}
