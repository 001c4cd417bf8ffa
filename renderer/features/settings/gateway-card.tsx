import type { ReactNode } from 'react';
import { settingsSchema } from '#shared/settings';
import { useSlice } from '../../stores/host';
import { Kept, useKept } from '../../stores/kept';
import { sentenceOf, useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Field, Input } from '../../ui/field';
import { Card } from '../../ui/page';

const TYPED_PORT = new Kept<string | null>(null);

export function GatewayCard(): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const saved = useSlice('settings').port;
  const [typed, setTyped] = useKept(TYPED_PORT);
  const { status, run, reset } = useAction('settings.update');
  const refusal = status.state === 'failed' ? t(sentenceOf(status.error)) : undefined;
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
          if (canApply) void run({ port });
        }}
      >
        <Field
          inline
          label={t('settings:gateway.port')}
          hint={t('settings:gateway.hint')}
          error={port === undefined ? t('settings:gateway.badPort') : refusal}
        >
          <Input
            inputMode="numeric"
            style={{ width: 80 }}
            value={text}
            onChange={(next) => {
              setTyped(next);
              reset();
            }}
          />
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
