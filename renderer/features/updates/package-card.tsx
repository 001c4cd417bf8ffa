import { CircleArrowUp, Pin, RefreshCw, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import type { VersionView } from '#shared/updates';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { Badge, Indicator } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { Fact, Facts, Row, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { RelativeTime } from '../../ui/time';
import { useFolderFor } from '../projects/project-chooser';
import { openUpdate } from './update-dialog';
import { useVersion } from './versions';

export function PackageCard({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name } = server;
  const view = useVersion(server);
  const folder = useFolderFor(name);
  if (!view) return null;
  const { current, latest, pinned, isBehind, undo } = view;
  const mayUpdate = latest !== null && (isBehind || current === null);

  const pin = async (): Promise<void> => {
    const { version } = await client.call('updates.pin', { name, folder });
    toast({ text: 'updates:card.pinnedTo', values: { version }, tone: 'success' });
  };
  const check = (
    <ActionButton small icon={RefreshCw} action={() => client.call('updates.check', { names: [name] })}>
      {t('updates:card.check')}
    </ActionButton>
  );
  return (
    <Card title={t('updates:card.title')} actions={check}>
      <Facts>
        <Fact label={view.ecosystem}>
          <Text mono truncate>
            {view.package}
          </Text>
        </Fact>
        <Fact label={t('updates:card.version')}>
          <Row gap={6} wrap>
            {current ?? <Text tone="neutral">{t('updates:card.unknown')}</Text>}
            <Badge icon={pinned ? Pin : undefined}>
              {t(pinned ? 'updates:card.pinned' : 'updates:card.unpinned')}
            </Badge>
          </Row>
        </Fact>
        <Fact label={t('updates:card.latest')}>
          <Latest {...view} />
        </Fact>
      </Facts>
      {(mayUpdate || !pinned || undo) && (
        <Row wrap>
          {mayUpdate && (
            <Button small variant="primary" icon={CircleArrowUp} onClick={() => openUpdate(name)}>
              {t('updates:updateTo', { version: latest })}
            </Button>
          )}
          {!pinned && (
            <ActionButton small icon={Pin} action={pin}>
              {t('updates:card.pin')}
            </ActionButton>
          )}
          {undo && (
            <Button small icon={Undo2} onClick={() => openUpdate(name, { undo: true })}>
              {t('updates:card.undo')}
            </Button>
          )}
        </Row>
      )}
    </Card>
  );
}

function Latest({ latest, checkedAt, problem }: VersionView): ReactNode {
  const t = useT();
  if (problem) return <Indicator tone="warning">{t(problem)}</Indicator>;
  if (latest === null || checkedAt === null) return <Text tone="neutral">{t('updates:card.unknown')}</Text>;
  return (
    <>
      {latest}{' '}
      <Text tone="neutral">
        · {t('updates:card.checked')} <RelativeTime moment={checkedAt} />
      </Text>
    </>
  );
}
