import { LifeBuoy, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { RETENTION } from '#shared/history';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useQuery } from '../../stores/use-query';
import { ActionButton } from '../../ui/button';
import { Field, Switch } from '../../ui/field';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { saveSupportBundle } from './support-bundle';

const clear = (): Promise<void> =>
  perform(
    'history.clear',
    { undoable: true },
    {
      text: 'activity:settings.cleared',
      action: { label: 'common:undo', run: () => void perform('history.undoClear', {}) },
    },
  );

/** The History section of the Settings page. */
export function HistorySettings(): ReactNode {
  const t = useT();
  const format = useFormat();
  const { keepPayloads } = useSlice('settings');
  const summary = useQuery('history.summary', {}, useSlice('history').revision);
  const { bytes, oldest } = summary.state === 'ready' ? summary.data : { bytes: 0, oldest: null };
  return (
    <Card
      title={t('activity:settings.title')}
      description={t('activity:settings.retention', {
        days: RETENTION.days,
        size: format.bytes(RETENTION.bytes),
      })}
    >
      <Field
        inline
        label={t('activity:settings.keepPayloads')}
        hint={t('activity:settings.keepPayloadsHint')}
      >
        <Switch
          checked={keepPayloads}
          onChange={(on) => void perform('settings.update', { keepPayloads: on })}
        />
      </Field>
      <Row>
        <Text>
          {oldest === null
            ? summary.state === 'ready' && t('activity:settings.empty')
            : t('activity:settings.usage', { size: format.bytes(bytes), since: format.dateTime(oldest) })}
        </Text>
        <Spacer />
        <ActionButton icon={Trash2} action={clear}>
          {t('activity:settings.clear')}
        </ActionButton>
      </Row>
      <Row>
        <Text>{t('activity:bundle.about')}</Text>
        <Spacer />
        <ActionButton icon={LifeBuoy} action={saveSupportBundle}>
          {t('activity:bundle.save')}
        </ActionButton>
      </Row>
    </Card>
  );
}
