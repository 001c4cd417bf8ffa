import {
  Activity,
  Bot,
  Compass,
  FileCode,
  Gauge,
  History,
  MessageSquare,
  Server,
  Settings,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { PageId } from '#shared/routes';
import { HeldBadge } from '../features/approvals/held-marks';
import { WaitingBadge } from '../features/projects/waiting';
import { ServersPage } from '../features/servers/servers-page';
import { TroubleBadge } from '../features/servers/trouble-badge';
import type { TextKey } from '../stores/language';
import { onDemand } from '../ui/on-demand';

interface PageEntry {
  title: TextKey;
  icon: LucideIcon;
  /** Loaded at first use, except for the page that the window opens on. */
  Content: ComponentType;
  /** Beside the title in the sidebar: what waits for the user there. */
  Badge?: ComponentType;
}

/** What the sidebar and the command palette show for each page. `PAGE_GROUPS` has their order. */
export const PAGES: Record<PageId, PageEntry> = {
  servers: { title: 'servers:title', icon: Server, Content: ServersPage, Badge: TroubleBadge },
  tools: {
    title: 'tools:title',
    icon: Wrench,
    Content: onDemand(() => import('../features/tools/catalog-page')),
  },
  refresh: {
    title: 'refresh:title',
    icon: History,
    Content: onDemand(() => import('../features/refresh/refresh-page')),
    Badge: HeldBadge,
  },
  sampling: {
    title: 'meters:title',
    icon: Gauge,
    Content: onDemand(() => import('../features/sampling/sampling-page')),
  },
  activity: {
    title: 'activity:title',
    icon: Activity,
    Content: onDemand(() => import('../features/activity/activity-page')),
  },
  agents: {
    title: 'agents:title',
    icon: Bot,
    Content: onDemand(() => import('../features/agents/agents-page')),
    Badge: WaitingBadge,
  },
  ask: {
    title: 'ask:title',
    icon: MessageSquare,
    Content: onDemand(() => import('../features/ask/ask-page')),
  },
  discover: {
    title: 'discover:title',
    icon: Compass,
    Content: onDemand(() => import('../features/discover/discover-page')),
  },
  config: {
    title: 'configPage:title',
    icon: FileCode,
    Content: onDemand(() => import('../features/config/config-page')),
  },
  settings: {
    title: 'settings:title',
    icon: Settings,
    Content: onDemand(() => import('../features/settings/settings-page')),
  },
};
