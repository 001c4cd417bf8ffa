import type { ReactNode } from 'react';
import { sentenceOf, useT } from '../../stores/language';
import type { Action } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { useFormat } from '../../ui/format';

export function ModelTestButton({
  test,
  onRun,
}: {
  test: Action<'model.test'>;
  onRun: () => void;
}): ReactNode {
  const t = useT();
  const isRunning = test.status.state === 'running';
  return (
    <Button onClick={isRunning ? test.cancel : onRun}>
      {t(isRunning ? 'model:stopTest' : 'model:test')}
    </Button>
  );
}

export function TestOutcome({ test: { status } }: { test: Action<'model.test'> }): ReactNode {
  const t = useT();
  const format = useFormat();
  if (status.state === 'running') return <Callout>{t('model:testing')}</Callout>;
  if (status.state === 'failed') return <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>;
  if (status.state !== 'done') return null;
  const { model, ms } = status.result;
  return <Callout tone="success">{t('model:works', { model, time: format.duration(ms) })}</Callout>;
}
