import { useState, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { ModelDialog } from './model-dialog';
import { ModelName } from './model-name';
import { ModelTestButton, TestOutcome } from './model-test';
import { whyNoModel } from './no-model';

/** The Settings page's section for the model that sampling and Ask use. */
export function ModelSettings(): ReactNode {
  const t = useT();
  const view = useSlice('model');
  const test = useAction('model.test');
  const [isEditing, setEditing] = useState(false);
  const edit = (): void => {
    test.reset();
    setEditing(true);
  };
  return (
    <Card title={t('model:title')} description={t('model:description')}>
      <Row>
        {view.source === 'none' ? (
          <Text tone="neutral">{t(whyNoModel(view))}</Text>
        ) : (
          <Stack gap={2}>
            <ModelName />
            <Text small tone="neutral">
              {t(
                view.source === 'config' ? 'model:fromConfig' : view.hasKey ? 'model:withKey' : 'model:noKey',
              )}
            </Text>
          </Stack>
        )}
        <Spacer />
        {view.source !== 'none' && <ModelTestButton test={test} onRun={() => void test.run({})} />}
        <Button onClick={edit}>{t(view.source === 'none' ? 'model:choose' : 'model:change')}</Button>
      </Row>
      <TestOutcome test={test} />
      {isEditing && <ModelDialog onClose={() => setEditing(false)} />}
    </Card>
  );
}
