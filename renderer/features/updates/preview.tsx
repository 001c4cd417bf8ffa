import type { ReactNode } from 'react';
import type { UpdatePreview } from '#shared/updates';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Fact, Facts, Row, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { printable } from '../../ui/text';
import { RelativeTime, useNow } from '../../ui/time';
import { CHANGE_TONES, changesOf, DefinitionDiff } from '../refresh/refresh-detail';
import { MalwareBadge } from '../server/overview/connection-card';

/** Most malware is found and reported within its first days. */
const YOUNG_MS = 3 * 24 * 3_600_000;
const KINDS = ['changed', 'added', 'removed'] as const;

export function PreviewSummary(preview: UpdatePreview): ReactNode {
  const t = useT();
  const { from, to, publishedAt, isWithdrawn, malware, changes, byHand } = preview;
  const now = useNow(60_000);
  const kinds = KINDS.filter((kind) => changes[kind].length > 0);
  const none = t('updates:noVersion');
  return (
    <>
      <Facts>
        <Fact label={t('updates:card.title')}>
          <Text mono>{preview.package}</Text>
        </Fact>
        <Fact label={t('updates:card.version')}>
          {from ?? none} → <Text strong>{to ?? none}</Text>
        </Fact>
        {publishedAt !== null && (
          <Fact label={t('updates:published')}>
            <RelativeTime moment={publishedAt} />
            {now - publishedAt < YOUNG_MS && <Text tone="warning"> · {t('updates:young')}</Text>}
          </Fact>
        )}
        {malware && (
          <Fact label={t('server:malware.title')}>
            <MalwareBadge verdict={malware} />
          </Fact>
        )}
        <Fact label={t('servers:column.tools')}>
          <Row gap={4} wrap>
            {kinds.length === 0 && t('updates:sameTools')}
            {kinds.map((kind) => (
              <Badge key={kind} tone={CHANGE_TONES[kind]}>
                {t(`refresh:count.${kind}`, { number: changes[kind].length })}
              </Badge>
            ))}
          </Row>
        </Fact>
      </Facts>
      {isWithdrawn && <Callout tone="warning">{t('updates:withdrawn')}</Callout>}
      {byHand && <Callout>{t(byHand)}</Callout>}
    </>
  );
}

/** Switching approves these, so a new tool is shown whole. */
export function ToolDifferences({
  changes,
  findings,
  shown,
  onMore,
}: UpdatePreview & { shown: number; onMore: () => void }): ReactNode {
  const t = useT();
  const suspects = new Set(findings.map(({ tool }) => tool));
  const all = changesOf(changes).sort((a, b) => Number(suspects.has(b.name)) - Number(suspects.has(a.name)));
  return (
    <>
      {all.slice(0, shown).map(({ kind, name, before, after }) => (
        <Card
          key={name}
          title={printable(name)}
          actions={<Badge tone={CHANGE_TONES[kind]}>{t(`refresh:kind.${kind}`)}</Badge>}
        >
          {after ? (
            <DefinitionDiff
              name={name}
              before={before}
              after={after}
              findings={findings.filter(({ tool }) => tool === name)}
            />
          ) : (
            <Text truncate tone="neutral">
              {printable(before?.description?.slice(0, 500) ?? '')}
            </Text>
          )}
        </Card>
      ))}
      {all.length > shown && <Button onClick={onMore}>{t('common:showMore')}</Button>}
    </>
  );
}
