import {
  ArrowDownToLine,
  ArrowLeft,
  ArrowLeftRight,
  ArrowRight,
  CircleDot,
  Download,
  Eraser,
  MousePointerClick,
  RotateCw,
} from 'lucide-react';
import { useDeferredValue, useEffect, useMemo, useState, type ReactNode } from 'react';
import { keysOf } from '#shared/keys-of';
import type { ServerView } from '#shared/server';
import { folderName } from '#shared/server-id';
import { trafficLine } from '#shared/traffic';
import { Kept, useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { perform, saveFile } from '../../stores/perform';
import { toastError } from '../../stores/toasts';
import { Indicator } from '../../ui/badge';
import { ActionButton, Button, IconButton } from '../../ui/button';
import { CopyButton } from '../../ui/code-block';
import { SearchInput, Select, Switch } from '../../ui/field';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Text } from '../../ui/layout';
import { Split, Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Boundary, Empty, ErrorState, Loading, NoMatches } from '../../ui/states';
import { matcher, printable } from '../../ui/text';
import { ExchangeDetail, ExchangeOutcome, useTitleOf } from './exchange-detail';
import { hasFailed, messagesOf, exchangeNumber, type TrafficExchange } from './exchanges';
import styles from './traffic.module.css';
import { clearTraffic, useTraffic, watchTraffic } from './watch';

const VIEWS = {
  all: () => true,
  calls: ({ first }) => first.method === 'tools/call',
  failures: hasFailed,
  notifications: ({ first }) => first.kind === 'notification',
  fromServer: ({ first }) => first.direction === 'from-server',
} satisfies Record<string, (exchange: TrafficExchange) => boolean>;
type View = keyof typeof VIEWS;

const QUERY = new Kept('');
const VIEW = new Kept<View>('all');

/** Each row is searched once, however many batches come. */
function searchFor(query: string): (exchange: TrafficExchange) => boolean {
  const matches = matcher(query);
  const known = new WeakMap<TrafficExchange, boolean>();
  return (exchange) => {
    const { first, answer, receipt } = exchange;
    const texts = [first.text, answer?.text, receipt?.failure ?? '', first.agent ?? '', first.project ?? ''];
    const isMatch = known.get(exchange) ?? matches(...texts);
    known.set(exchange, isMatch);
    return isMatch;
  };
}

export function TrafficTab({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name } = server;
  const { exchanges, dropped, isKept, failure } = useTraffic();
  useEffect(() => watchTraffic(name), [name]);
  if (failure) return <ErrorState error={failure.error} onRetry={() => watchTraffic(name)} />;
  if (isKept === null) return <Loading />;
  return (
    <>
      <Toolbar>
        <Indicator tone="success" icon={CircleDot}>
          {t('traffic:recording')}
        </Indicator>
        {dropped > 0 && (
          <Text small truncate tone="warning">
            {t('traffic:dropped', { count: dropped })}
          </Text>
        )}
        <Spacer />
        <label className={styles.keep} title={t('traffic:keepHelp')}>
          {t('traffic:keep')}
          <Switch checked={isKept} onChange={(on) => void perform('traffic.keep', { name, on })} />
        </label>
        {server.status.state !== 'disabled' && server.transport !== null && (
          <ActionButton icon={RotateCw} action={() => perform('servers.restart', { name })}>
            {t('traffic:restart')}
          </ActionButton>
        )}
      </Toolbar>
      {exchanges.length === 0 ? (
        <Empty icon={ArrowLeftRight} title={t('traffic:none')} description={t('traffic:about')} />
      ) : (
        <Browser server={server} live={exchanges} />
      )}
    </>
  );
}

function Browser({ server, live }: { server: ServerView; live: TrafficExchange[] }): ReactNode {
  const t = useT();
  const [query, setQuery] = useKept(QUERY, { server: server.name });
  const [view, setView] = useKept(VIEW, { server: server.name });
  const [picked, setPicked] = useState<number>();
  // While the user reads, the list stops following. It also holds still once a flood would push its rows out.
  const [held, setHeld] = useState<TrafficExchange[] | null>(null);
  const rows = held?.[0] && held[0].first !== live[0]?.first ? held : live;
  const searched = useDeferredValue(query);
  const matches = useMemo(() => searchFor(searched), [searched]);
  const shown = useMemo(() => rows.filter(VIEWS[view]).filter(matches), [rows, view, matches]);
  const selected = shown.find((exchange) => exchangeNumber(exchange) === picked);

  const follow = (): void => {
    setHeld(null);
    setPicked(undefined);
  };
  const filter = (nextQuery: string, nextView: View): void => {
    setQuery(nextQuery);
    setView(nextView);
    follow();
  };
  const pick = (exchange: TrafficExchange): void => {
    setPicked(exchangeNumber(exchange));
    setHeld(rows);
  };
  const asLines = (): string =>
    shown
      .flatMap(messagesOf)
      .sort((a, b) => a.number - b.number)
      .map((message) => `${trafficLine(message)}\n`)
      .join('');

  const list = (
    <div className={styles.list}>
      <PickList
        label={t('server:tab.traffic')}
        items={shown}
        keyOf={exchangeNumber}
        rowHeight={52}
        selected={selected}
        onPick={pick}
        tail={{
          following: held === null,
          onChange: (isAtEnd) => setHeld(isAtEnd && !selected ? null : rows),
        }}
      >
        {(exchange) => <ExchangeRow exchange={exchange} />}
      </PickList>
      <div className={styles.foot}>
        <Text small truncate tone="neutral">
          {t('traffic:rows', { count: shown.length })}
        </Text>
        {held && (
          <Button small icon={ArrowDownToLine} onClick={follow}>
            {t('traffic:follow')}
          </Button>
        )}
      </div>
    </div>
  );
  return (
    <>
      <Toolbar>
        <SearchInput label={t('traffic:search')} value={query} onChange={(next) => filter(next, view)} />
        <Select
          aria-label={t('common:show')}
          value={view}
          onChange={(next) => filter(query, next)}
          options={keysOf(VIEWS).map((value) => ({ value, label: t(`traffic:view.${value}`) }))}
        />
        <Spacer />
        <CopyButton text={asLines} label={t('traffic:copy')} />
        <IconButton
          small
          icon={Download}
          label={t('traffic:save')}
          onClick={() => void saveFile('traffic.jsonl', asLines()).catch(toastError)}
        />
        <IconButton
          small
          icon={Eraser}
          label={t('traffic:clear')}
          onClick={() => void clearTraffic(server.name).catch(toastError)}
        />
      </Toolbar>
      {shown.length === 0 ? (
        <NoMatches onClear={() => filter('', 'all')} />
      ) : (
        <Split list={list}>
          {selected ? (
            <Boundary key={picked}>
              <ExchangeDetail server={server} exchange={selected} />
            </Boundary>
          ) : (
            <Empty icon={MousePointerClick} title={t('traffic:pick')} />
          )}
        </Split>
      )}
    </>
  );
}

function ExchangeRow({ exchange }: { exchange: TrafficExchange }): ReactNode {
  const t = useT();
  const format = useFormat();
  const title = useTitleOf(exchange);
  const { direction, time, agent, project } = exchange.first;
  const Arrow = direction === 'to-server' ? ArrowRight : ArrowLeft;
  const bytes = messagesOf(exchange).reduce((sum, message) => sum + message.bytes, 0);
  const facts = [format.time(time), format.bytes(bytes), agent, project && folderName(project)];
  return (
    <div className={styles.row}>
      <Arrow role="img" aria-label={t(`traffic:direction.${direction}`)} />
      <Text strong truncate>
        {title}
      </Text>
      <Row gap={6}>
        <Text small truncate tone="neutral">
          {printable(facts.filter(Boolean).join(' · '))}
        </Text>
        <Spacer />
        <ExchangeOutcome exchange={exchange} />
      </Row>
    </div>
  );
}
