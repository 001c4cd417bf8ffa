import { CloudOff, Compass, SearchX } from 'lucide-react';
import { useEffect, type KeyboardEvent, type ReactNode } from 'react';
import type { IndexState, RegistryResult } from '#shared/registry';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { SearchInput } from '../../ui/field';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Page, Split, Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Empty, ErrorState, Loading } from '../../ui/states';
import { openAddServer } from '../add-server/dialogs';
import { openInstall } from '../install/install-dialog';
import { BackToServers } from '../servers/back-button';
import { EntryDetail } from './entry-detail';
import { EntryMarks, PublisherName, titleOf } from './entry-marks';
import { forgetFailure, refresh, setQuery, SHOWN_RESULTS, startSync, useSearch } from './search-store';
import { IndexSummary, SyncNotice, SyncControls } from './sync-status';

const nameOf = ({ name }: RegistryResult): string => name;
const pick = (result: RegistryResult | undefined): void =>
  result && useSearch.setState({ picked: result.name });

export function DiscoverPage(): ReactNode {
  const t = useT();
  const { query, picked, answer, error } = useSearch();
  const { version } = useSlice('config');
  const servers = useSlice('serverNames').join();
  useEffect(forgetFailure, []);
  // What is installed follows the config.
  useEffect(() => void refresh(true), [version, servers]);

  const results = answer?.results ?? [];
  const selected = results.find(({ name }) => name === picked) ?? results[0];
  const onKeyDown = (event: KeyboardEvent): void => {
    // An input method uses the same keys to choose among its words.
    if (!selected || event.nativeEvent.isComposing) return;
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp')
      pick(results[results.indexOf(selected) + (event.key === 'ArrowDown' ? 1 : -1)]);
    else if (event.key === 'Enter' && answer?.query === query) openInstall(selected.name);
    else return;
    event.preventDefault();
  };

  return (
    <Page
      title={t('discover:title')}
      before={<BackToServers />}
      summary={answer && <IndexSummary index={answer.index} />}
      actions={<SyncControls />}
    >
      <Toolbar>
        <SearchInput
          autoFocus
          label={t('discover:search')}
          value={query}
          onChange={setQuery}
          onKeyDown={onKeyDown}
        />
        <Spacer />
        <span role="status">
          {results.length > 0 && (
            <Text small tone="neutral">
              {t(results.length < SHOWN_RESULTS ? 'discover:count' : 'discover:best', {
                count: results.length,
              })}
            </Text>
          )}
        </span>
      </Toolbar>
      {answer && answer.index.entries > 0 && <SyncNotice index={answer.index} />}
      {!answer && (error ? <ErrorState error={error} onRetry={() => void refresh(true)} /> : <Loading />)}
      {answer && !selected && <NoResults query={answer.query} index={answer.index} />}
      {answer && selected && (
        <Split list={<Results key={answer.query} results={results} selected={selected} />}>
          <EntryDetail key={selected.name} result={selected} source={answer.index.source} />
        </Split>
      )}
    </Page>
  );
}

function Results({ results, selected }: { results: RegistryResult[]; selected: RegistryResult }): ReactNode {
  const t = useT();
  return (
    <PickList
      label={t('discover:results')}
      items={results}
      keyOf={nameOf}
      rowHeight={72}
      selected={selected}
      onPick={pick}
    >
      {(result) => (
        <Stack gap={2}>
          <Row gap={6}>
            <Text strong truncate>
              {titleOf(result)}
            </Text>
            <EntryMarks result={result} />
          </Row>
          <PublisherName result={result} />
          <Text small truncate tone="neutral">
            {result.description}
          </Text>
        </Stack>
      )}
    </PickList>
  );
}

function NoResults({ query, index }: { query: string; index: IndexState }): ReactNode {
  const t = useT();
  const { sync } = useSearch();
  const { host } = new URL(index.source);
  const retry = (label: string): ReactNode => <Button onClick={() => void startSync()}>{label}</Button>;

  if (query.trim() === '') {
    const description = t(index.entries > 0 ? 'discover:begin.stored' : 'discover:begin.first', { host });
    return <Empty icon={Compass} title={t('discover:begin.title')} description={description} />;
  }
  if (sync.state === 'running' && index.syncedAt === null)
    return (
      <Empty icon={Compass} title={t('discover:notYet.title')} description={t('discover:notYet.text')} />
    );
  if (sync.state === 'failed' && index.entries === 0)
    return (
      <Empty icon={CloudOff} title={t('discover:sync.failed')} description={t(sync.failure)}>
        {retry(t('common:tryAgain'))}
      </Empty>
    );
  if (sync.state === 'stopped' && index.entries === 0)
    return (
      <Empty icon={Compass} title={t('discover:sync.stopped')}>
        {retry(t('discover:sync.resume'))}
      </Empty>
    );
  return (
    <Empty icon={SearchX} title={t('common:noMatches')} description={t('discover:noMatches')}>
      <Button onClick={openAddServer}>{t('addServer:open')}</Button>
    </Empty>
  );
}
