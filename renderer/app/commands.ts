import {
  Bot,
  Download,
  FileText,
  FolderGit2,
  Import,
  Languages,
  LifeBuoy,
  LogIn,
  Power,
  Plus,
  RefreshCw,
  Server,
  Sparkles,
  SunMoon,
  Trash2,
  Undo2,
  Wrench,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import { useMemo } from 'react';
import { EXPORT_FORMATS } from '#shared/catalog';
import { keysOf } from '#shared/keys-of';
import { LANGUAGE_CHOICES } from '#shared/language';
import { keyOfPage, PAGE_IDS } from '#shared/routes';
import { controlsOf, type ServerView } from '#shared/server';
import { folderName, serverId, serverTitle } from '#shared/server-id';
import { saveSupportBundle } from '../features/activity/support-bundle';
import { openAddServer, openImport } from '../features/add-server/dialogs';
import { AddAgent } from '../features/agents/add-agent';
import { signIn } from '../features/auth/actions';
import { useChosenProject } from '../features/projects/project-chooser';
import { ModelDialog } from '../features/sampling/model-dialog';
import { SERVER_TABS } from '../features/server/tabs';
import { CONTROLS, reloadConfig, resetBreaker } from '../features/servers/actions';
import { removeServer } from '../features/switches/remove-server';
import { switchServer } from '../features/switches/server-switch';
import { undoChange } from '../features/switches/undo';
import { toolId } from '../features/tools/entries';
import { exportCatalog } from '../features/tools/export-catalog';
import { useServers, useSlice } from '../stores/host';
import { useT, type TextKey, type Translate } from '../stores/language';
import { navigate, openServer } from '../stores/navigation';
import { perform } from '../stores/perform';
import { useQuery } from '../stores/use-query';
import { shortcutLabel } from '../ui/shortcut';
import { printable } from '../ui/text';
import { openDialog } from '../ui/window-dialog';
import type { Findable } from './find-commands';
import { PAGES } from './pages';

export interface Command extends Findable {
  /** Tells it from another with the same label. */
  id?: string;
  icon: LucideIcon;
  hint?: string;
  run: () => unknown;
}

/** What the palette lists at first, which is kept short, and all that it finds once the user types. */
export function useCommands(): { first: Command[]; all: Command[] } {
  const t = useT();
  const servers = useServers();
  const projects = useSlice('projects');
  const tools = useToolCommands();
  return useMemo(() => {
    const first = [
      ...PAGE_IDS.map((page) => ({
        label: t('shell:palette.goTo', { page: t(PAGES[page].title) }),
        icon: PAGES[page].icon,
        hint: shortcutLabel(keyOfPage(page)),
        run: () => navigate({ page }),
      })),
      ...actions(t),
      ...servers.map(({ name, status }) => ({
        id: name,
        label: serverTitle(name),
        icon: Server,
        hint: t(`servers:state.${status.state}`),
        run: () => openServer(name),
      })),
    ];
    const all = [
      ...first,
      ...projects.map(({ path }) => projectCommand(path, t)),
      ...servers.flatMap((server) =>
        serverCommands(server, t).map((command) => ({ ...command, id: server.name })),
      ),
      ...exportCommands(t),
      ...appearanceCommands(t),
      ...tools,
    ];
    return { first, all };
  }, [t, servers, projects, tools]);
}

/** The tools that the Tools page lists. */
function useToolCommands(): Command[] {
  const { folder } = useChosenProject();
  const servers = useServers();
  const catalog = useQuery('catalog.list', { folder }, useSlice('catalog').revision);
  const tools = catalog.state === 'ready' ? catalog.data : undefined;
  return useMemo(() => {
    const ids = new Set(servers.map(({ name }) => name));
    return (tools ?? []).map((tool) => {
      const own = serverId(tool.server, folder ?? null);
      const server = ids.has(own) ? own : tool.server;
      return {
        id: toolId(tool),
        label: printable(tool.definition.name),
        keywords: `${tool.server} ${tool.definition.name} ${tool.name}`,
        icon: Wrench,
        hint: serverTitle(server),
        run: () => openServer(server, 'tools', toolId(tool)),
      };
    });
  }, [tools, servers, folder]);
}

function projectCommand(path: string, t: Translate): Command {
  return {
    id: path,
    label: t('shell:palette.project', { name: printable(folderName(path)) }),
    icon: FolderGit2,
    hint: printable(path),
    run: () => navigate({ page: 'agents', tab: 'projects' }),
  };
}

function actions(t: Translate): Command[] {
  return [
    { label: t('addServer:title'), icon: Plus, hint: shortcutLabel('n'), run: openAddServer },
    { label: t('addServer:import.title'), icon: Import, run: openImport },
    { label: t('agents:add.title'), icon: Bot, run: () => openDialog(AddAgent) },
    { label: t('shell:palette.model'), icon: Sparkles, run: () => openDialog(ModelDialog) },
    { label: t('shell:reloadConfig'), icon: RefreshCw, hint: shortcutLabel('r'), run: reloadConfig },
    {
      label: t('shell:openConfig'),
      icon: FileText,
      hint: shortcutLabel('o'),
      run: () => perform('desktop.openConfig', {}),
    },
    { label: t('shell:palette.undo'), icon: Undo2, run: () => undoChange() },
    { label: t('activity:bundle.save'), icon: LifeBuoy, run: saveSupportBundle },
  ];
}

function exportCommands(t: Translate): Command[] {
  return EXPORT_FORMATS.map((format) => ({
    label: t('shell:palette.export', { format: t(`tools:export.${format}`) }),
    icon: Download,
    run: () => exportCatalog(format),
  }));
}

function serverCommands(server: ServerView, t: Translate): Command[] {
  const { name, status, breaker, auth } = server;
  const title = serverTitle(name);
  const worded = (key: TextKey): Findable => ({
    label: t(key, { name: title }),
    parts: { words: t(key, { name: '' }), name: title },
  });
  const commands: Command[] = keysOf(SERVER_TABS).map((tab) => ({
    label: `${title} › ${t(SERVER_TABS[tab].title)}`,
    icon: SERVER_TABS[tab].icon,
    run: () => openServer(name, tab),
  }));
  for (const control of controlsOf(server)) {
    const { icon, run } = CONTROLS[control];
    commands.push({ ...worded(`shell:palette.${control}`), icon, run: () => run(name) });
  }
  // Both ways are on offer, so that asking for what is already so finds that, and not its opposite.
  const isOff = status.state === 'disabled';
  const already = isOff ? 'shell:palette.alreadyOff' : 'shell:palette.alreadyOn';
  commands.push(
    {
      ...worded(isOff ? 'shell:palette.turnOn' : 'shell:palette.turnOff'),
      icon: Power,
      run: () => void switchServer(name, isOff),
    },
    {
      ...worded(isOff ? 'shell:palette.turnOff' : 'shell:palette.turnOn'),
      icon: Power,
      hint: t(already),
      run: () => openServer(name),
    },
  );
  if (breaker.state !== 'closed')
    commands.push({ ...worded('shell:palette.resetBreaker'), icon: Zap, run: () => resetBreaker(name) });
  if (auth && status.state === 'needs-auth')
    commands.push({ ...worded('shell:palette.signIn'), icon: LogIn, run: () => signIn(name) });
  commands.push({ ...worded('shell:palette.remove'), icon: Trash2, run: () => removeServer(name) });
  return commands;
}

function appearanceCommands(t: Translate): Command[] {
  return [
    ...(['system', 'light', 'dark'] as const).map((theme) => ({
      label: t('shell:palette.theme', { choice: t(`common:theme.${theme}`) }),
      icon: SunMoon,
      run: () => perform('settings.update', { theme }),
    })),
    ...LANGUAGE_CHOICES.map((language) => ({
      label: t('shell:palette.language', { choice: t(`common:language.${language}`) }),
      icon: Languages,
      run: () => perform('settings.update', { language }),
    })),
  ];
}
