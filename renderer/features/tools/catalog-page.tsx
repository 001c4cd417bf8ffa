import { ChevronDown, Download, Wrench } from 'lucide-react';
import { type ReactNode } from 'react';
import { EXPORT_FORMATS, type CatalogTool } from '#shared/catalog';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { toastError } from '../../stores/toasts';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Menu, MenuItem } from '../../ui/menu';
import { Page } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { PeriodNote } from '../activity/period-note';
import { useUsage } from '../activity/use-usage';
import { AddButtons } from '../add-server/dialogs';
import { ProjectChooser, useChosenProject, useServersIn } from '../projects/project-chooser';
import { CatalogList } from './catalog-list';
import { exportCatalog } from './export-catalog';
import { withUse } from './tool-use';

export function CatalogPage(): ReactNode {
  const t = useT();
  const { folder } = useChosenProject();
  const hasProjects = useSlice('projects').length > 0 || folder !== undefined;
  const catalog = useQuery('catalog.list', { folder }, useSlice('catalog').revision);
  const servers = useServersIn(folder);
  const usage = useUsage();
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
            <>
              <CatalogList tools={withUse(list, servers, usage)} usage={usage} />
              <PeriodNote usage={usage} />
            </>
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
