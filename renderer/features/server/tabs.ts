import { ArrowLeftRight, Gauge, ScrollText, SlidersHorizontal, Wrench, type LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { ServerTab } from '#shared/routes';
import type { ServerView } from '#shared/server';
import type { TextKey } from '../../stores/language';
import { SettingsTab } from '../server-settings/settings-tab';
import { ToolsTab } from '../tools/tools-tab';
import { TrafficTab } from '../traffic/traffic-tab';
import { LogsTab } from './logs-tab';
import { OverviewTab } from './overview/overview-tab';

interface TabEntry {
  title: TextKey;
  icon: LucideIcon;
  Content: ComponentType<{ server: ServerView }>;
}

/** An entry here puts a tab on every server's page, in its row's menu and in the command palette. */
export const SERVER_TABS: Record<ServerTab, TabEntry> = {
  overview: { title: 'server:tab.overview', icon: Gauge, Content: OverviewTab },
  tools: { title: 'server:tab.tools', icon: Wrench, Content: ToolsTab },
  settings: { title: 'serverSettings:title', icon: SlidersHorizontal, Content: SettingsTab },
  logs: { title: 'server:tab.logs', icon: ScrollText, Content: LogsTab },
  traffic: { title: 'server:tab.traffic', icon: ArrowLeftRight, Content: TrafficTab },
};
