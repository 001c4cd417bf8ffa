import { ArrowLeftRight, Gauge, ScrollText, SlidersHorizontal, Wrench, type LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { ServerTab } from '#shared/routes';
import type { ServerView } from '#shared/server';
import type { TextKey } from '../../stores/language';
import { onDemand } from '../../ui/on-demand';

interface TabEntry {
  title: TextKey;
  icon: LucideIcon;
  Content: ComponentType<{ server: ServerView }>;
}

/** An entry here puts a tab on every server's page, in its row's menu and in the command palette. */
export const SERVER_TABS: Record<ServerTab, TabEntry> = {
  overview: {
    title: 'server:tab.overview',
    icon: Gauge,
    Content: onDemand(() => import('./overview/overview-tab')),
  },
  tools: { title: 'server:tab.tools', icon: Wrench, Content: onDemand(() => import('../tools/tools-tab')) },
  settings: {
    title: 'serverSettings:title',
    icon: SlidersHorizontal,
    Content: onDemand(() => import('../server-settings/settings-tab')),
  },
  logs: { title: 'server:tab.logs', icon: ScrollText, Content: onDemand(() => import('./logs-tab')) },
  traffic: {
    title: 'server:tab.traffic',
    icon: ArrowLeftRight,
    Content: onDemand(() => import('../traffic/traffic-tab')),
  },
};
