import { History } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { ActivityEvent } from '#shared/activity';
import { keysOf } from '#shared/keys-of';
import { serverTitle } from '#shared/server-id';
import { useServers } from '../../stores/host';
import { Kept, useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { useActivity } from '../../stores/use-activity';
import { Badge } from '../../ui/badge';
import { SearchInput } from '../../ui/field';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Page, PageBody, Split, Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Empty, Loaded, NoMatches } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { matcher } from '../../ui/text';
import { RelativeTime } from '../../ui/time';
import { HeldTools } from '../approvals/held-tools';
import { CHANGE_TONES, changesOf, RefreshDetail, type Refresh } from './refresh-detail';

const idOf = (refresh: Refresh): number => refresh.id;

const QUERY = new Kept('');

export function RefreshPage(): ReactNode {
  const t = useT();
  const holding = useServers().filter(({ tools }) => tools.held > 0);
  const [view, setView] = useState<'held' | 'log'>('held');
  const views = [
    {
      value: 'held' as const,
      label: t('approvals:held.title'),
      count: holding.reduce((sum, { tools }) => sum + tools.held, 0),
    },
    { value: 'log' as const, label: t('approvals:held.log') },
  ];
  return (
    <Page
      title={t('refresh:title')}
      summary={t('refresh:summary')}
      actions={
        holding.length > 0 && (
          <Segmented label={t('common:show')} value={view} onChange={setView} options={views} />
        )
      }
    >
      {holding.length > 0 && view === 'held' ? (
        <PageBody>
          {holding.map(({ name }) => (
            <HeldTools key={name} server={name} />
          ))}
        </PageBody>
      ) : (
        <AllChanges />
      )}
    </Page>
  );
}

function AllChanges(): ReactNode {
  const t = useT();
  const events = useActivity({ kinds: ['refresh'], limit: 1000 });
  return (
    <Loaded query={events}>
      {(list) =>
        list.length > 0 ? (
          <RefreshLog events={list} />
        ) : (
          <Empty icon={History} title={t('refresh:none')} description={t('refresh:about')} />
        )
      }
    </Loaded>
  );
}

function RefreshLog({ events }: { events: ActivityEvent[] }): ReactNode {
  const t = useT();
  const [query, setQuery] = useKept(QUERY);
  const [picked, setPicked] = useState(events.at(-1)?.id);
  const shown = useMemo(() => {
    const matches = matcher(query);
    return events
      .filter((event) => event.kind === 'refresh')
      .filter(
        (refresh) =>
          !query ||
          matches(
            refresh.server,
            refresh.project ?? '',
            changesOf(refresh)
              .map(({ name }) => name)
              .join(' '),
          ),
      )
      .reverse();
  }, [events, query]);
  const selected = shown.find(({ id }) => id === picked) ?? shown[0];

  return (
    <>
      <Toolbar>
        <SearchInput label={t('refresh:search')} value={query} onChange={setQuery} />
      </Toolbar>
      {selected ? (
        <Split
          list={
            <PickList
              label={t('refresh:title')}
              items={shown}
              keyOf={idOf}
              rowHeight={58}
              selected={selected}
              onPick={({ id }) => setPicked(id)}
            >
              {(refresh) => <RefreshRow refresh={refresh} />}
            </PickList>
          }
        >
          <RefreshDetail key={selected.id} refresh={selected} />
        </Split>
      ) : (
        <NoMatches onClear={() => setQuery('')} />
      )}
    </>
  );
}

function RefreshRow({ refresh }: { refresh: Refresh }): ReactNode {
  const t = useT();
  return (
    <Stack gap={4}>
      <Row>
        <Text strong truncate>
          {serverTitle(refresh.server, refresh.project)}
        </Text>
        <Spacer />
        <Text small truncate tone="neutral">
          <RelativeTime moment={refresh.time} />
        </Text>
      </Row>
      <Row gap={4} wrap>
        {refresh.versions && <Badge tone="accent">{t('refresh:versions', refresh.versions)}</Badge>}
        {keysOf(CHANGE_TONES)
          .filter((kind) => refresh[kind].length > 0)
          .map((kind) => (
            <Badge key={kind} tone={CHANGE_TONES[kind]}>
              {t(`refresh:count.${kind}`, { number: refresh[kind].length })}
            </Badge>
          ))}
      </Row>
    </Stack>
  );
}
