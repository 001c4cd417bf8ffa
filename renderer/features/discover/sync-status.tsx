import { CloudOff, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { IndexState } from '#shared/registry';
import { useT } from '../../stores/language';
import { Indicator } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { useFormat } from '../../ui/format';
import { Text } from '../../ui/layout';
import { useNow } from '../../ui/time';
import { startSync, useSearch } from './search-store';

export function IndexSummary({ index: { entries, syncedAt } }: { index: IndexState }): ReactNode {
  const t = useT();
  const format = useFormat();
  const now = useNow(15_000);
  const { sync } = useSearch();
  if (syncedAt === null) return null;
  const ago = format.ago(now - syncedAt) ?? t('common:justNow');
  const skipped = sync.state === 'idle' ? sync.skipped : 0;
  const parts = [
    t('discover:summary', { count: entries, ago }),
    skipped > 0 && t('discover:skipped', { count: skipped }),
  ];
  return <Text truncate>{parts.filter(Boolean).join(' · ')}</Text>;
}

/** A running sync and its Stop, or else the button that starts one early. */
export function SyncControls(): ReactNode {
  const t = useT();
  const { sync, answer } = useSearch();
  if (sync.state === 'running')
    return (
      <>
        <Indicator tone="neutral" icon="busy">
          {t(sync.received > 0 ? 'discover:sync.progress' : 'discover:sync.begun', {
            received: sync.received,
          })}
        </Indicator>
        <Button onClick={sync.stop}>{t('discover:sync.stop')}</Button>
      </>
    );
  if (!answer?.index.syncedAt) return null;
  return <IconButton icon={RefreshCw} label={t('discover:sync.now')} onClick={() => void startSync()} />;
}

/** Why the results may be incomplete or out of date. */
export function SyncNotice({ index }: { index: IndexState }): ReactNode {
  const t = useT();
  const { sync } = useSearch();
  if (sync.state !== 'failed' && sync.state !== 'stopped') return null;
  const extent = t(index.syncedAt === null ? 'discover:sync.partial' : 'discover:sync.stale', {
    count: index.entries,
  });
  const retry = (
    <Button small onClick={() => void startSync()}>
      {t(sync.state === 'failed' ? 'common:tryAgain' : 'discover:sync.resume')}
    </Button>
  );
  return sync.state === 'failed' ? (
    <Callout banner tone="warning" icon={CloudOff} title={extent} actions={retry}>
      {t(sync.failure)}
    </Callout>
  ) : (
    <Callout banner actions={retry}>
      {extent}
    </Callout>
  );
}
