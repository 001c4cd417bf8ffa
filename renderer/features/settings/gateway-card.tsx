import { useState, type ReactNode } from 'react';
import { settingsSchema } from '#shared/settings';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { Indicator } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Field, Input } from '../../ui/field';
import { Card } from '../../ui/page';

export function GatewayCard(): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const saved = useSlice('settings').port;
  const [typed, setTyped] = useState<string | null>(null);
  const text = typed ?? String(saved);
  const port = settingsSchema.shape.port.safeParse(/^\d+$/.test(text.trim()) ? Number(text) : null).data;
  const isElsewhere =
    gateway.state === 'listening' && saved !== 0 && new URL(gateway.url).port !== String(saved);
  const canApply = port !== undefined && port !== saved;

  return (
    <Card title={t('settings:gateway.title')}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (canApply) void perform('settings.update', { port });
        }}
      >
        <Field
          inline
          label={t('settings:gateway.port')}
          hint={t('settings:gateway.hint')}
          error={port === undefined ? t('settings:gateway.badPort') : undefined}
        >
          <Input inputMode="numeric" style={{ width: 80 }} value={text} onChange={setTyped} />
          <Button type="submit" disabled={!canApply}>
            {t('settings:gateway.apply')}
          </Button>
        </Field>
      </form>
      {gateway.state === 'listening' && (
        <p role="status">
          <Indicator tone="success">
            {t(isElsewhere ? 'settings:gateway.elsewhere' : 'settings:gateway.listening', {
              url: gateway.url,
            })}
          </Indicator>
        </p>
      )}
      {gateway.state === 'failed' && <Callout tone="danger">{t(gateway.error)}</Callout>}
    </Card>
  );
}
