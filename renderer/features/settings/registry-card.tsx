import { type ReactNode } from 'react';
import { OFFICIAL_REGISTRY, registryBaseOf } from '#shared/registry';
import { useSlice } from '../../stores/host';
import { Kept, useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { Button } from '../../ui/button';
import { Field, Input } from '../../ui/field';
import { Card } from '../../ui/page';

const TYPED_ADDRESS = new Kept<string | null>(null);

export function RegistryCard(): ReactNode {
  const t = useT();
  const saved = useSlice('settings').registryUrl;
  const { isRegistryOverridden } = useSlice('host');
  const [typed, setTyped] = useKept(TYPED_ADDRESS);
  const text = typed ?? saved ?? '';
  const registryUrl = text.trim() || null;
  const isValid = registryUrl === null || registryBaseOf(registryUrl) !== null;
  const canApply = isValid && registryUrl !== saved;

  return (
    <Card title={t('discover:settings.title')}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (canApply) void perform('settings.update', { registryUrl });
        }}
      >
        <Field
          label={t('discover:settings.label')}
          hint={t(isRegistryOverridden ? 'discover:settings.overridden' : 'discover:settings.hint')}
          error={isValid ? undefined : t('discover:settings.invalid')}
        >
          <Input mono style={{ flex: 1 }} placeholder={OFFICIAL_REGISTRY} value={text} onChange={setTyped} />
          <Button type="submit" disabled={!canApply}>
            {t('discover:settings.save')}
          </Button>
        </Field>
      </form>
    </Card>
  );
}
