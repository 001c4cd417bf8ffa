import { RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { conditionOf, healthOf, inTrouble, troubleFirst, type Health } from '#shared/health';
import type { ServerView } from '#shared/server';
import { useServers } from '../../stores/host';
import { useT } from '../../stores/language';
import { Indicator } from '../../ui/badge';
import { ActionButton } from '../../ui/button';
import { SearchInput } from '../../ui/field';
import { Spacer } from '../../ui/layout';
import { Page, Toolbar } from '../../ui/page';
import { NoMatches } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { matcher } from '../../ui/text';
import { VirtualList } from '../../ui/virtual-list';
import { AddButtons } from '../add-server/dialogs';
import { FirstRun } from '../first-run/first-run';
import { MoveSecretsButton } from '../move-secrets/move-secrets';
import { reloadConfig } from './actions';
import { ServerColumns, ServerRow } from './server-row';

const nameOf = (server: ServerView): string => server.name;

export function ServersPage(): ReactNode {
  const t = useT();
  const servers = useServers();
  const [query, setQuery] = useState('');
  const [scope, setScope] = useState<'all' | 'trouble'>('all');
  if (servers.length === 0) return <FirstRun />;

  const matches = matcher(query);
  const troubled = servers.filter(inTrouble);
  const shown = troubleFirst(scope === 'all' ? servers : troubled).filter((server) =>
    matches(
      server.name,
      server.target,
      server.transport ?? '',
      t(`servers:state.${conditionOf(server).status.state}`),
    ),
  );
  const clear = (): void => {
    setQuery('');
    setScope('all');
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
          <ActionButton icon={RefreshCw} action={reloadConfig}>
            {t('shell:reloadConfig')}
          </ActionButton>
          <AddButtons />
        </>
      }
    >
      <Toolbar>
        <SearchInput label={t('servers:filter')} value={query} onChange={setQuery} />
        <Spacer />
        <MoveSecretsButton />
        <Segmented
          label={t('common:show')}
          value={scope}
          onChange={setScope}
          options={[
            { value: 'all', label: t('common:all'), count: servers.length },
            { value: 'trouble', label: t('servers:needAttention'), count: troubled.length },
          ]}
        />
      </Toolbar>
      {shown.length === 0 ? (
        <NoMatches onClear={clear} />
      ) : (
        <VirtualList
          header={<ServerColumns />}
          label={t('servers:title')}
          items={shown}
          keyOf={nameOf}
          rowHeight={53}
        >
          {(server) => <ServerRow server={server} />}
        </VirtualList>
      )}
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
