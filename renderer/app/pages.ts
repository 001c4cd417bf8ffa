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
import { ActivityPage } from '../features/activity/activity-page';
import { AgentsPage } from '../features/agents/agents-page';
import { HeldBadge } from '../features/approvals/held-marks';
import { AskPage } from '../features/ask/ask-page';
import { ConfigPage } from '../features/config/config-page';
import { DiscoverPage } from '../features/discover/discover-page';
import { WaitingBadge } from '../features/projects/waiting';
import { RefreshPage } from '../features/refresh/refresh-page';
import { SamplingPage } from '../features/sampling/sampling-page';
import { ServersPage } from '../features/servers/servers-page';
import { TroubleBadge } from '../features/servers/trouble-badge';
import { SettingsPage } from '../features/settings/settings-page';
import { CatalogPage } from '../features/tools/catalog-page';
import type { TextKey } from '../stores/language';

interface PageEntry {
  title: TextKey;
  icon: LucideIcon;
  Content: ComponentType;
  /** Beside the title in the sidebar: what waits for the user there. */
  Badge?: ComponentType;
}

/** What the sidebar and the command palette show for each page. `PAGE_GROUPS` has their order. */
export const PAGES: Record<PageId, PageEntry> = {
  servers: { title: 'servers:title', icon: Server, Content: ServersPage, Badge: TroubleBadge },
  tools: { title: 'tools:title', icon: Wrench, Content: CatalogPage },
  refresh: { title: 'refresh:title', icon: History, Content: RefreshPage, Badge: HeldBadge },
  sampling: { title: 'meters:title', icon: Gauge, Content: SamplingPage },
  activity: { title: 'activity:title', icon: Activity, Content: ActivityPage },
  agents: { title: 'agents:title', icon: Bot, Content: AgentsPage, Badge: WaitingBadge },
  ask: { title: 'ask:title', icon: MessageSquare, Content: AskPage },
  discover: { title: 'discover:title', icon: Compass, Content: DiscoverPage },
  config: { title: 'configPage:title', icon: FileCode, Content: ConfigPage },
  settings: { title: 'settings:title', icon: Settings, Content: SettingsPage },
};
