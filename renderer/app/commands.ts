import {
  FileText,
  Import,
  Languages,
  Power,
  Plus,
  RefreshCw,
  RotateCw,
  Server,
  SunMoon,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import type { ServerView } from '#shared/server';
import { LANGUAGES } from '#shared/settings';
import { openAddServer, openImport } from '../features/add-server/dialogs';
import { SERVER_TABS } from '../features/server/tabs';
import { reloadConfig, resetBreaker, restartServer } from '../features/servers/actions';
import { switchServer } from '../features/switches/server-switch';
import { useServers } from '../stores/host';
import { useT, type Translate } from '../stores/language';
import { navigate, openServer } from '../stores/navigation';
import { perform } from '../stores/perform';
import { keysOf } from '../ui/keys-of';
import { shortcutLabel } from '../ui/shortcut';
import { PAGES } from './pages';

export interface Command {
  label: string;
  icon: LucideIcon;
  hint?: string;
  /** Left out until the user types, so that the first list stays short. */
  onlyWhenSearched?: boolean;
  run: () => void | Promise<void>;
}

/** Everything in the command palette: pages, then servers, then actions. */
export function useCommands(): Command[] {
  const t = useT();
  const servers = useServers();
  return [
    ...keysOf(PAGES).map((page, index) => ({
      label: t('shell:palette.goTo', { page: t(PAGES[page].title) }),
      icon: PAGES[page].icon,
      hint: index < 9 ? shortcutLabel(String(index + 1)) : undefined,
      run: () => navigate({ page }),
    })),
    ...servers.map(({ name, status }) => ({
      label: name,
      icon: Server,
      hint: t(`servers:state.${status.state}`),
      run: () => openServer(name),
    })),
    { label: t('addServer:title'), icon: Plus, run: openAddServer },
    { label: t('addServer:import.title'), icon: Import, run: openImport },
    { label: t('shell:reloadConfig'), icon: RefreshCw, run: reloadConfig },
    { label: t('shell:openConfig'), icon: FileText, run: () => perform('desktop.openConfig', {}) },
    ...[...servers.flatMap((server) => serverCommands(server, t)), ...appearanceCommands(t)].map(
      (command) => ({ ...command, onlyWhenSearched: true }),
    ),
  ];
}

function serverCommands({ name, status, breaker }: ServerView, t: Translate): Command[] {
  const commands: Command[] = keysOf(SERVER_TABS).map((tab) => ({
    label: `${name} › ${t(SERVER_TABS[tab].title)}`,
    icon: SERVER_TABS[tab].icon,
    run: () => openServer(name, tab),
  }));
  if (status.state !== 'disabled')
    commands.push({
      label: t('shell:palette.restart', { name }),
      icon: RotateCw,
      run: () => restartServer(name),
    });
  const isOff = status.state === 'disabled';
  commands.push({
    label: t(isOff ? 'shell:palette.turnOn' : 'shell:palette.turnOff', { name }),
    icon: Power,
    run: () => void switchServer(name, isOff),
  });
  if (breaker.state !== 'closed')
    commands.push({
      label: t('shell:palette.resetBreaker', { name }),
      icon: Zap,
      run: () => resetBreaker(name),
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
    ...(['system', ...LANGUAGES] as const).map((language) => ({
      label: t('shell:palette.language', { choice: t(`common:language.${language}`) }),
      icon: Languages,
      run: () => perform('settings.update', { language }),
    })),
  ];
}
