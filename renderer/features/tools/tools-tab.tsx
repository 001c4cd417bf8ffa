import { Archive, Wrench } from 'lucide-react';
import { use, useEffect, useEffectEvent, useMemo, type ReactNode } from 'react';
import type { CatalogTool } from '#shared/catalog';
import { keysOf } from '#shared/keys-of';
import type { ServerView } from '#shared/server';
import { useSlice } from '../../stores/host';
import { Kept, useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { openServer, useRoute } from '../../stores/navigation';
import { perform } from '../../stores/perform';
import { useQuery } from '../../stores/use-query';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { SearchInput } from '../../ui/field';
import { Row, Spacer, Text } from '../../ui/layout';
import { Split, Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Boundary, Empty, Loaded, NoMatches } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { matcher } from '../../ui/text';
import { ProjectChooser, useChosenProject, useFolderFor } from '../projects/project-chooser';
import { AllToolsMenu, ToolSwitch } from '../switches/tool-switch';
import { entriesOf, type Entry, type Kind, type Offered } from './entries';
import { OfferDetail } from './offer-detail';
import { ToolDetail } from './tool-detail';
import { ToolMarks } from './tool-marks';
import { FolderToTryIn } from './try-it';

const KIND = new Kept<Kind>('tools');
const QUERY = new Kept('');
const PICKED = new Kept<string | undefined>(undefined);

const idOf = (entry: Entry): string => entry.id;
const namesOf = (entry: Entry): string[] => [entry.name, entry.type === 'tool' ? entry.tool.name : entry.id];

export function ToolsTab({ server }: { server: ServerView }): ReactNode {
  const revision = `${useSlice('catalog').revision} ${server.status.state}`;
  const folder = useFolderFor(server.name);
  const tools = useQuery('catalog.list', { server: server.name, folder }, revision);
  const offering = useQuery('servers.offering', { name: server.name, folder }, revision);
  return (
    <FolderToTryIn value={folder}>
      {server.project === null && server.scope !== 'machine' && <ProjectBar folder={folder} />}
      <Loaded query={tools}>
        {(list) => (
          <Loaded query={offering}>
            {(offered) => <Browser server={server} tools={list} offered={offered} />}
          </Loaded>
        )}
      </Loaded>
    </FolderToTryIn>
  );
}

function ProjectBar({ folder }: { folder: string | undefined }): ReactNode {
  const t = useT();
  const isReplaced = useChosenProject().folder !== folder;
  return (
    <Toolbar>
      <ProjectChooser />
      <Text small truncate tone={isReplaced ? 'warning' : 'neutral'}>
        {t(isReplaced ? 'projectsPage:replaced' : 'projectsPage:triedHere')}
      </Text>
    </Toolbar>
  );
}

interface BrowserProps {
  server: ServerView;
  tools: CatalogTool[];
  offered: Offered;
}

function Browser({ server, tools, offered }: BrowserProps): ReactNode {
  const t = useT();
  const place = { server: server.name };
  const [kind, setKind] = useKept(KIND, place);
  const [query, setQuery] = useKept(QUERY, place);
  const [lastPicked, setPicked] = useKept(PICKED, place);
  const asked = useRoute((route) => (route.page === 'server' ? route.tool : undefined));
  const picked = asked ?? lastPicked;
  const all = useMemo(() => entriesOf(tools, offered), [tools, offered]);
  const shown = useMemo(() => {
    const matches = matcher(query);
    const named = all[kind].filter((entry) => matches(...namesOf(entry)));
    const described = all[kind].filter(
      (entry) => !matches(...namesOf(entry)) && matches(...namesOf(entry), entry.summary),
    );
    return [...named, ...described];
  }, [all, kind, query]);
  const isPicked = (entry: Entry): boolean =>
    entry.id === picked || (entry.type === 'tool' && entry.tool.name === picked);
  const selected = shown.find(isPicked) ?? shown[0];
  // A link to a tool wins over a filter that was left here.
  const reveal = useEffectEvent((id: string) => {
    setPicked(id);
    if (shown.some(isPicked)) return;
    setKind(keysOf(all).find((other) => all[other].some(isPicked)) ?? kind);
    setQuery('');
  });
  useEffect(() => {
    if (asked !== undefined) reveal(asked);
  }, [asked]);

  const folder = use(FolderToTryIn);
  const isUnlisted = server.scope !== 'machine' && server.status.state === 'idle' && tools.length === 0;
  const list = (): Promise<void> => perform('catalog.complete', { server: server.name, folder });
  const nothing = (
    <Empty
      icon={Wrench}
      title={t(`tools:none.${kind}`)}
      description={
        server.status.state === 'connected'
          ? undefined
          : t(isUnlisted ? 'projectsPage:unlisted' : 'tools:none.notConnected')
      }
    >
      {isUnlisted && <ActionButton action={list}>{t('projectsPage:listNow')}</ActionButton>}
    </Empty>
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
                entry.type === 'tool' && (
                  <ToolSwitch server={server.name} tool={entry.tool} tabIndex={tabIndex} />
                )
              }
            >
              {(entry) => <EntryRow entry={entry} />}
            </PickList>
          }
        >
          <Boundary key={selected.id}>
            {selected.type === 'tool' ? (
              <ToolDetail server={server.name} tool={selected.tool} />
            ) : (
              <OfferDetail server={server.name} offer={selected} capabilities={offered.capabilities} />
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
