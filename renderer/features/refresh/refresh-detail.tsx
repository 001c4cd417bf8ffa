import { useState, type ReactNode } from 'react';
import type { ActivityEvent } from '#shared/activity';
import type { Finding, ToolChanges, ToolDefinition } from '#shared/catalog';
import { definitionJson } from '#shared/long-integers';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Diff } from '../../ui/diff';
import { Disclosure } from '../../ui/disclosure';
import { useFormat } from '../../ui/format';
import { indentJson } from '../../ui/json-text';
import { Stack, Text } from '../../ui/layout';
import { Card, PageBody, Section } from '../../ui/page';
import type { Tone } from '../../ui/tone';
import { Findings } from '../tools/findings';

export type Refresh = Extract<ActivityEvent, { kind: 'refresh' }>;

interface Change {
  kind: keyof ToolChanges;
  name: string;
  before?: ToolDefinition;
  after?: ToolDefinition;
}

export const CHANGE_TONES: Record<Change['kind'], Tone> = {
  changed: 'warning',
  added: 'success',
  removed: 'danger',
};
const PORTION = 30;

/** Changed tools come first, because a tool that was trusted and now reads differently is the risk. */
export function changesOf({ changed, added, removed }: ToolChanges): Change[] {
  return [
    ...changed.map((pair): Change => ({ kind: 'changed', name: pair.after.name, ...pair })),
    ...added.map((after): Change => ({ kind: 'added', name: after.name, after })),
    ...removed.map((before): Change => ({ kind: 'removed', name: before.name, before })),
  ];
}

export function RefreshDetail({ refresh }: { refresh: Refresh }): ReactNode {
  const t = useT();
  const format = useFormat();
  const [shown, setShown] = useState(PORTION);
  const changes = changesOf(refresh);
  return (
    <PageBody>
      <Section
        title={serverTitle(refresh.server, refresh.project)}
        description={`${format.dateTime(refresh.time)} · ${t(`refresh:reason.${refresh.reason}`)}`}
        actions={
          <Button small onClick={() => openServer(refresh.server, 'tools')}>
            {t('refresh:openTools')}
          </Button>
        }
      >
        {refresh.versions && <Text>{t('refresh:nowRuns', refresh.versions)}</Text>}
        {changes.slice(0, shown).map((change) => (
          <ChangeCard key={change.name} change={change} />
        ))}
        {changes.length > shown && (
          <Button onClick={() => setShown(shown + PORTION)}>{t('common:showMore')}</Button>
        )}
      </Section>
    </PageBody>
  );
}

const asText = (definition?: ToolDefinition): string =>
  definition ? `${indentJson(definitionJson(definition))}\n` : '';

/** How a tool changed, under what the scan found in its new version. */
export function DefinitionDiff({
  name,
  before,
  after,
  findings = [],
}: Omit<Change, 'kind'> & { findings?: Finding[] }): ReactNode {
  const t = useT();
  return (
    <Stack gap={8}>
      <Findings findings={findings} />
      <Diff label={t('refresh:diffOf', { name })} before={asText(before)} after={asText(after)} />
    </Stack>
  );
}

function ChangeCard({ change: { kind, name, before, after } }: { change: Change }): ReactNode {
  const t = useT();
  const diff = <DefinitionDiff name={name} before={before} after={after} />;
  return (
    <Card title={name} actions={<Badge tone={CHANGE_TONES[kind]}>{t(`refresh:kind.${kind}`)}</Badge>}>
      {kind === 'changed' ? (
        diff
      ) : (
        <Stack gap={2}>
          <Text truncate tone="neutral">
            {(after ?? before)?.description?.slice(0, 500)}
          </Text>
          <Disclosure label={t('tools:definition')}>{diff}</Disclosure>
        </Stack>
      )}
    </Card>
  );
}
