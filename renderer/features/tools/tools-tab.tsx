import { Archive, Wrench } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { CatalogTool } from '#shared/catalog';
import { keysOf } from '#shared/keys-of';
import type { ServerView } from '#shared/server';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { openServer, useRoute } from '../../stores/navigation';
import { useQuery } from '../../stores/use-query';
import { Callout } from '../../ui/callout';
import { SearchInput } from '../../ui/field';
import { Row, Spacer, Text } from '../../ui/layout';
import { Split, Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Boundary, Empty, Loaded, NoMatches } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { matcher } from '../../ui/text';
import { AllToolsMenu, ToolSwitch } from '../switches/tool-switch';
import { entriesOf, type Entry, type Kind, type Offered } from './entries';
import { OfferDetail } from './offer-detail';
import { ToolDetail } from './tool-detail';
import { ToolMarks } from './tool-marks';

const idOf = (entry: Entry): string => entry.id;
const namesOf = (entry: Entry): string[] => [entry.name, entry.type === 'tool' ? entry.tool.name : entry.id];

export default function ToolsTab({ server }: { server: ServerView }): ReactNode {
  const revision = `${useSlice('catalog').revision} ${server.status.state}`;
  const tools = useQuery('catalog.list', { server: server.name }, revision);
  const offering = useQuery('servers.offering', { name: server.name }, revision);
  return (
    <Loaded query={tools}>
      {(list) => (
        <Loaded query={offering}>
          {(offered) => <Browser server={server} tools={list} offered={offered} />}
        </Loaded>
      )}
    </Loaded>
  );
}

interface BrowserProps {
  server: ServerView;
  tools: CatalogTool[];
  offered: Offered;
}

function Browser({ server, tools, offered }: BrowserProps): ReactNode {
  const t = useT();
  const [kind, setKind] = useState<Kind>('tools');
  const [query, setQuery] = useState('');
  const picked = useRoute((route) => (route.page === 'server' ? route.tool : undefined));
  const all = useMemo(() => entriesOf(tools, offered), [tools, offered]);
  const shown = useMemo(() => {
    const matches = matcher(query);
    const named = all[kind].filter((entry) => matches(...namesOf(entry)));
    const described = all[kind].filter(
      (entry) => !matches(...namesOf(entry)) && matches(...namesOf(entry), entry.summary),
    );
    return [...named, ...described];
  }, [all, kind, query]);
  const selected =
    shown.find((entry) => entry.id === picked || (entry.type === 'tool' && entry.tool.name === picked)) ??
    shown[0];

  const nothing = (
    <Empty
      icon={Wrench}
      title={t(`tools:none.${kind}`)}
      description={server.status.state === 'connected' ? undefined : t('tools:none.notConnected')}
    />
  );
  if (Object.values(all).every((entries) => entries.length === 0)) return nothing;
  return (
    <>
      {server.tools.stored && (
        <Callout banner icon={Archive}>
          {t(server.status.state === 'idle' ? 'tools:stored.idle' : 'tools:stored.away')}
        </Callout>
      )}
      <Toolbar>
        <SearchInput label={t(`tools:search.${kind}`)} value={query} onChange={setQuery} />
        {kind === 'tools' && tools.length > 0 && <AllToolsMenu server={server.name} tools={tools} />}
        <Spacer />
        <Segmented
          label={t('common:show')}
          value={kind}
          onChange={setKind}
          options={keysOf(all).map((value) => ({
            value,
            label: t(`tools:kind.${value}`),
            count: all[value].length,
          }))}
        />
      </Toolbar>
      {selected ? (
        <Split
          list={
            <PickList
              label={t(`tools:kind.${kind}`)}
              items={shown}
              keyOf={idOf}
              rowHeight={52}
              selected={selected}
              onPick={({ id }) => openServer(server.name, 'tools', id)}
              aside={(entry, tabIndex) =>
                entry.type === 'tool' && <ToolSwitch tool={entry.tool} tabIndex={tabIndex} />
              }
            >
              {(entry) => <EntryRow entry={entry} />}
            </PickList>
          }
        >
          <Boundary key={selected.id}>
            {selected.type === 'tool' ? (
              <ToolDetail tool={selected.tool} />
            ) : (
              <OfferDetail entry={selected} tools={tools} />
            )}
          </Boundary>
        </Split>
      ) : all[kind].length === 0 ? (
        nothing
      ) : (
        <NoMatches onClear={() => setQuery('')} />
      )}
    </>
  );
}

function EntryRow({ entry }: { entry: Entry }): ReactNode {
  const withheld = entry.type === 'tool' && entry.tool.withheld !== null;
  return (
    <>
      <Row gap={4}>
        <Text strong truncate tone={withheld ? 'neutral' : undefined}>
          {entry.name}
        </Text>
        <Spacer />
        {entry.type === 'tool' && <ToolMarks tool={entry.tool} besideSwitch />}
      </Row>
      <Text small truncate tone="neutral">
        {entry.summary.slice(0, 200)}
      </Text>
    </>
  );
}
