import { useState, type ReactNode } from 'react';
import type { EntryView } from '#shared/edits';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { toastError } from '../../stores/toasts';
import { useQuery } from '../../stores/use-query';
import { Indicator } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Row, Spacer, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { SecretMarkList } from '../move-secrets/secret-marks';
import { SecretDialog } from '../settings/secret-dialog';

/** Where a typed secret goes, and where each `${NAME}` of the entry gets its value. */
export function VariablesCard({
  server,
  view: { variables, version },
  onChange,
}: {
  server: string;
  view: EntryView;
  onChange: () => void;
}): ReactNode {
  const t = useT();
  const overview = useQuery('secrets.overview', {});
  const values = useQuery('secrets.values', { server }, version);
  const mark = async (name: string, secret: boolean): Promise<void> => {
    await client.call('secrets.mark', { server, name, secret });
    onChange();
  };
  const [editing, setEditing] = useState<string | null>(null);
  const about =
    overview.state === 'ready'
      ? t(`serverSettings:secrets.${overview.data.place}`, { path: overview.data.envPath })
      : undefined;
  return (
    <Card title={t('serverSettings:secrets.title')} description={about}>
      {variables.map(({ name, source }) => (
        <Row key={name} gap={12}>
          <Text mono>{`\${${name}}`}</Text>
          <Spacer />
          <Indicator tone={source ? 'success' : 'warning'}>
            {t(`serverSettings:source.${source ?? 'none'}`)}
          </Indicator>
          <Button small aria-label={t('settings:secrets.setOf', { name })} onClick={() => setEditing(name)}>
            {t('settings:secrets.set')}
          </Button>
        </Row>
      ))}
      {values.state === 'ready' && (
        <SecretMarkList
          values={values.data}
          onMark={(name, secret) => void mark(name, secret).catch(toastError)}
        />
      )}
      {editing !== null && (
        <SecretDialog name={editing} onSaved={onChange} onClose={() => setEditing(null)} />
      )}
    </Card>
  );
}
