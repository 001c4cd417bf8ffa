import { RefreshCw, Scissors } from 'lucide-react';
import { useState, type PointerEvent, type ReactNode } from 'react';
import { conditionOf, healthOf, inTrouble, troubleFirst, type Health } from '#shared/health';
import { keysOf } from '#shared/keys-of';
import type { ServerView } from '#shared/server';
import type { CostColumn } from '#shared/usage';
import { useServers, useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { Indicator } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { SearchInput } from '../../ui/field';
import { Spacer } from '../../ui/layout';
import { Page, Toolbar } from '../../ui/page';
import { sortedBy, type Sort } from '../../ui/sort-button';
import { NoMatches } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { matcher } from '../../ui/text';
import { Tooltip } from '../../ui/tooltip';
import { VirtualList } from '../../ui/virtual-list';
import { PeriodNote } from '../activity/period-note';
import { useMemoryOf } from '../activity/server-memory';
import { useUsage } from '../activity/use-usage';
import { AddButtons } from '../add-server/dialogs';
import { FirstRun } from '../first-run/first-run';
import { MoveSecretsButton } from '../move-secrets/move-secrets';
import { showUnusedTools } from '../tools/catalog-filter';
import { reloadConfig } from './actions';
import { costsOf, type Costs } from './costs';
import { ALL_SERVERS, serverFilter, type ServerFilter } from './server-filter';
import { ServerColumns, ServerRow } from './server-row';
import styles from './server-row.module.css';

interface Listed extends Costs {
  server: ServerView;
}

const nameOf = ({ server }: Listed): string => server.name;

const SCOPES = {
  all: () => true,
  trouble: ({ server }) => inTrouble(server),
  unused: ({ server, calls }) => calls === 0 && server.status.state !== 'disabled',
} satisfies Record<ServerFilter['scope'], (row: Listed) => boolean>;

export function ServersPage(): ReactNode {
  const servers = useServers();
  return servers.length === 0 ? <FirstRun /> : <ServerTable servers={servers} />;
}

function ServerTable({ servers }: { servers: ServerView[] }): ReactNode {
  const t = useT();
  const usage = useUsage();
  const memory = useMemoryOf(servers);
  const [{ query, scope }, setFilter] = useKept(serverFilter);
  const [sort, setSort] = useState(useSlice('settings').serverSort);
  // Figures change by themselves. Sorted rows hold still under the pointer, or a click could switch the wrong server.
  const [held, setHeld] = useState<string[] | null>(null);

  const rows = troubleFirst(servers).map((server) => ({
    server,
    ...costsOf(server, usage, memory.get(server.name)?.bytes),
  }));
  const sorted = sortedBy(rows, sort, (row, column) => row[column]);
  if (held) sorted.sort((a, b) => held.indexOf(nameOf(a)) - held.indexOf(nameOf(b)));
  const hold = ({ target }: PointerEvent): void => {
    const isOnRow = target instanceof Element && target.closest('article') !== null;
    // A page that opens under the pointer has no order to hold until its figures have come.
    setHeld(sort && isOnRow && usage !== undefined ? (held ?? sorted.map(nameOf)) : null);
  };

  const matches = matcher(query);
  const shown = sorted
    .filter(SCOPES[scope])
    .filter(({ server }) =>
      matches(
        server.name,
        server.target,
        server.transport ?? '',
        t(`servers:state.${conditionOf(server).status.state}`),
      ),
    );
  const onSort = (next: Sort<CostColumn>): void => {
    setHeld(null);
    setSort(next);
    void perform('settings.update', { serverSort: next });
  };

  return (
    <Page
      title={t('servers:title')}
      summary={
        <span role="status">
          <Summary servers={servers} />
        </span>
      }
      actions={
        <>
          <Tooltip text={t('shell:reloadConfig')}>
            <ActionButton
              variant="ghost"
              icon={RefreshCw}
              aria-label={t('shell:reloadConfig')}
              action={reloadConfig}
            />
          </Tooltip>
          <AddButtons />
        </>
      }
    >
      <Toolbar>
        <SearchInput
          label={t('servers:filter')}
          value={query}
          onChange={(next) => setFilter({ query: next, scope })}
        />
        <Spacer />
        <MoveSecretsButton />
        <Segmented
          label={t('common:show')}
          value={scope}
          onChange={(next) => setFilter({ query, scope: next })}
          options={keysOf(SCOPES).map((value) => ({
            value,
            label: t(`servers:show.${value}`),
            count: value === 'unused' && !usage ? undefined : rows.filter(SCOPES[value]).length,
          }))}
        />
      </Toolbar>
      {shown.length === 0 ? (
        <NoMatches onClear={() => setFilter(ALL_SERVERS)} />
      ) : (
        <div className={styles.table} onPointerMove={hold} onPointerLeave={() => setHeld(null)}>
          <VirtualList
            sortable
            header={<ServerColumns sort={sort} onSort={onSort} />}
            label={t('servers:title')}
            items={shown}
            keyOf={nameOf}
            rowHeight={53}
          >
            {(row) => <ServerRow {...row} />}
          </VirtualList>
        </div>
      )}
      <PeriodNote usage={usage}>
        <Button small variant="ghost" icon={Scissors} onClick={showUnusedTools}>
          {t('servers:unusedTools')}
        </Button>
      </PeriodNote>
    </Page>
  );
}

/** The answer to "is everything working?". */
function Summary({ servers }: { servers: ServerView[] }): ReactNode {
  const t = useT();
  const count = (health: Health): number => servers.filter((server) => healthOf(server) === health).length;
  const [down, shaky, starting, fine] = [count('down'), count('shaky'), count('starting'), count('fine')];
  if (down + shaky > 0)
    return (
      <Indicator tone={down > 0 ? 'danger' : 'warning'}>
        {t('servers:summary.trouble', { count: down + shaky })}
      </Indicator>
    );
  if (starting > 0)
    return (
      <Indicator tone="accent" icon="busy">
        {t('servers:summary.starting', { ready: fine, total: fine + starting })}
      </Indicator>
    );
  if (fine === 0) return <Indicator tone="neutral">{t('servers:summary.off')}</Indicator>;
  return <Indicator tone="success">{t('servers:summary.fine')}</Indicator>;
}
