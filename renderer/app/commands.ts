import {
  Bot,
  Download,
  FileText,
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
  Zap,
  type LucideIcon,
} from 'lucide-react';
import { EXPORT_FORMATS } from '#shared/catalog';
import { keysOf } from '#shared/keys-of';
import { LANGUAGE_CHOICES } from '#shared/language';
import { PAGE_IDS } from '#shared/routes';
import { controlsOf, type ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { saveSupportBundle } from '../features/activity/support-bundle';
import { openAddServer, openImport } from '../features/add-server/dialogs';
import { signIn } from '../features/auth/actions';
import { SERVER_TABS } from '../features/server/tabs';
import { CONTROLS, reloadConfig, resetBreaker } from '../features/servers/actions';
import { removeServer } from '../features/switches/remove-server';
import { switchServer } from '../features/switches/server-switch';
import { undoChange } from '../features/switches/undo';
import { exportCatalog } from '../features/tools/export-catalog';
import { useServers } from '../stores/host';
import { useT, type Translate } from '../stores/language';
import { navigate, openServer } from '../stores/navigation';
import { perform } from '../stores/perform';
import { onDemand } from '../ui/on-demand';
import { shortcutLabel } from '../ui/shortcut';
import { openDialog } from '../ui/window-dialog';
import { PAGES } from './pages';

const AddAgent = onDemand(async () => ({ default: (await import('../features/agents/add-agent')).AddAgent }));
const ModelDialog = onDemand(async () => ({
  default: (await import('../features/sampling/model-dialog')).ModelDialog,
}));

export interface Command {
  label: string;
  icon: LucideIcon;
  hint?: string;
  /** Left out until the user types, so that the first list stays short. */
  onlyWhenSearched?: boolean;
  run: () => unknown;
}

/** Everything in the command palette: pages, actions, then servers. */
export function useCommands(): Command[] {
  const t = useT();
  const servers = useServers();
  return [
    ...PAGE_IDS.map((page, index) => ({
      label: t('shell:palette.goTo', { page: t(PAGES[page].title) }),
      icon: PAGES[page].icon,
      hint: shortcutLabel(String(index + 1)),
      run: () => navigate({ page }),
    })),
    ...actions(t),
    ...servers.map(({ name, status }) => ({
      label: serverTitle(name),
      icon: Server,
      hint: t(`servers:state.${status.state}`),
      run: () => openServer(name),
    })),
    ...[
      ...servers.flatMap((server) => serverCommands(server, t)),
      ...exportCommands(t),
      ...appearanceCommands(t),
    ].map((command) => ({ ...command, onlyWhenSearched: true })),
  ];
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
  const commands: Command[] = keysOf(SERVER_TABS).map((tab) => ({
    label: `${title} › ${t(SERVER_TABS[tab].title)}`,
    icon: SERVER_TABS[tab].icon,
    run: () => openServer(name, tab),
  }));
  for (const control of controlsOf(server)) {
    const { icon, run } = CONTROLS[control];
    commands.push({ label: t(`shell:palette.${control}`, { name: title }), icon, run: () => run(name) });
  }
  const isOff = status.state === 'disabled';
  commands.push({
    label: t(isOff ? 'shell:palette.turnOn' : 'shell:palette.turnOff', { name: title }),
    icon: Power,
    run: () => void switchServer(name, isOff),
  });
  if (breaker.state !== 'closed')
    commands.push({
      label: t('shell:palette.resetBreaker', { name: title }),
      icon: Zap,
      run: () => resetBreaker(name),
    });
  if (auth && status.state === 'needs-auth')
    commands.push({
      label: t('shell:palette.signIn', { name: title }),
      icon: LogIn,
      run: () => signIn(name),
    });
  commands.push({
    label: t('shell:palette.remove', { name: title }),
    icon: Trash2,
    run: () => removeServer(name),
  });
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
