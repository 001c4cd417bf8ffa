import { ChevronDown, Download, Wrench } from 'lucide-react';
import { useDeferredValue, useMemo, useState, type ReactNode } from 'react';
import { EXPORT_FORMATS, type CatalogTool } from '#shared/catalog';
import { keysOf } from '#shared/keys-of';
import { serverId, serverTitle } from '#shared/server-id';
import { useServers, useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { perform } from '../../stores/perform';
import { toastError } from '../../stores/toasts';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { SearchInput, Select } from '../../ui/field';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Text } from '../../ui/layout';
import { Menu, MenuItem } from '../../ui/menu';
import { Page, Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Empty, Loaded, NoMatches } from '../../ui/states';
import { matcher } from '../../ui/text';
import { AddButtons } from '../add-server/dialogs';
import { ProjectChooser, useChosenProject, useServersIn } from '../projects/project-chooser';
import { toolId } from './entries';
import { exportCatalog } from './export-catalog';
import { ToolMarks } from './tool-marks';
import styles from './tools.module.css';

const VIEWS = {
  all: (tools) => tools,
  costliest: (tools) => tools.filter(({ withheld }) => !withheld).sort((a, b) => b.tokens - a.tokens),
  findings: (tools) => tools.filter(({ findings }) => findings.length > 0),
  withheld: (tools) => tools.filter(({ withheld }) => withheld),
} satisfies Record<string, (tools: CatalogTool[]) => CatalogTool[]>;

export default function CatalogPage(): ReactNode {
  const t = useT();
  const { folder } = useChosenProject();
  const hasProjects = useSlice('projects').length > 0 || folder !== undefined;
  const catalog = useQuery('catalog.list', { folder }, useSlice('catalog').revision);
  const exposed = catalog.state === 'ready' ? catalog.data.filter(({ withheld }) => !withheld) : [];
  const tools = exposed.length;
  const tokens = exposed.reduce((sum, tool) => sum + tool.tokens, 0);
  const exportMenu = (
    <Menu
      trigger={
        <Button icon={Download}>
          {t('tools:export.action')} <ChevronDown />
        </Button>
      }
    >
      {EXPORT_FORMATS.map((format) => (
        <MenuItem key={format} onSelect={() => void exportCatalog(format, folder).catch(toastError)}>
          {t(`tools:export.${format}`)}
        </MenuItem>
      ))}
    </Menu>
  );
  return (
    <Page
      title={t('tools:title')}
      summary={tools > 0 && t('tools:cost', { count: tools, tokens })}
      actions={
        <>
          {hasProjects && <ProjectChooser />}
          {tools > 0 && exportMenu}
        </>
      }
    >
      {folder !== undefined && catalog.state === 'ready' && <Unlisted folder={folder} tools={catalog.data} />}
      <Loaded query={catalog}>
        {(list) =>
          list.length > 0 ? (
            <Catalog tools={list} />
          ) : (
            <Empty icon={Wrench} title={t('tools:none.tools')} description={t('tools:none.catalog')}>
              <AddButtons />
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

/** A project or session server has no list until it has run once. */
function Unlisted({ folder, tools }: { folder: string; tools: CatalogTool[] }): ReactNode {
  const t = useT();
  const names = useServersIn(folder)
    .filter(({ scope, status }) => scope !== 'machine' && status.state === 'idle')
    .map(({ label }) => label)
    .filter((label) => !tools.some(({ server }) => server === label));
  if (names.length === 0) return null;
  const list = (
    <ActionButton small action={() => perform('catalog.complete', { folder })}>
      {t('projectsPage:listAll')}
    </ActionButton>
  );
  return (
    <Callout banner actions={list}>
      {t('projectsPage:unlistedNames', { names: names.join(', ') })}
    </Callout>
  );
}

function Catalog({ tools }: { tools: CatalogTool[] }): ReactNode {
  const t = useT();
  const format = useFormat();
  const [query, setQuery] = useState('');
  const [view, setView] = useState<keyof typeof VIEWS>('all');
  const { folder = null } = useChosenProject();
  const servers = useServers();
  const stored = new Set(servers.flatMap(({ name, tools }) => (tools.stored ? [name] : [])));
  const ids = new Set(servers.map(({ name }) => name));
  const idOf = ({ server }: CatalogTool): string =>
    ids.has(serverId(server, folder)) ? serverId(server, folder) : server;
  const searched = useDeferredValue(query);
  const shown = useMemo(() => {
    const matches = matcher(searched);
    return VIEWS[view](
      tools.filter(({ name, server, definition }) =>
        matches(name, server, definition.name, definition.description),
      ),
    );
  }, [tools, searched, view]);
  const clear = (): void => {
    setQuery('');
    setView('all');
  };

  return (
    <>
      <Toolbar>
        <SearchInput label={t('tools:search.tools')} value={query} onChange={setQuery} />
        <Spacer />
        <span role="status">
          {shown.length < tools.length && (
            <Text small tone="neutral">
              {t('tools:count', { count: shown.length })}
            </Text>
          )}
        </span>
        <Select
          aria-label={t('common:show')}
          value={view}
          onChange={setView}
          options={keysOf(VIEWS).map((value) => ({ value, label: t(`tools:view.${value}`) }))}
        />
      </Toolbar>
      {shown.length === 0 ? (
        <NoMatches onClear={clear} />
      ) : (
        <PickList
          header={
            <div className={styles.row}>
              <span>{t('tools:column.tool')}</span>
              <span>{t('servers:column.server')}</span>
              <span>{t('tools:column.tokens')}</span>
            </div>
          }
          key={`${view} ${searched}`}
          label={t('tools:title')}
          items={shown}
          keyOf={toolId}
          rowHeight={52}
          onPick={(tool) => openServer(idOf(tool), 'tools', toolId(tool))}
        >
          {(tool) => (
            <div className={styles.row}>
              <div>
                <Row gap={6}>
                  <Text strong truncate tone={tool.withheld ? 'neutral' : undefined}>
                    {tool.name}
                  </Text>
                  <ToolMarks tool={tool} />
                </Row>
                <Text small truncate tone="neutral">
                  {tool.definition.description?.slice(0, 300)}
                </Text>
              </div>
              <div>
                <Text truncate>{serverTitle(idOf(tool))}</Text>
                {stored.has(idOf(tool)) && (
                  <Text small truncate tone="neutral">
                    {t('servers:stored')}
                  </Text>
                )}
              </div>
              <span aria-label={t('tools:tokens', { tokens: tool.tokens })}>
                {format.number(tool.tokens)}
              </span>
            </div>
          )}
        </PickList>
      )}
    </>
  );
}
