/** The pages, as the sidebar and the Go menu group them. Each is registered in renderer/app/pages.ts. */
export const PAGE_GROUPS = [
  ['servers', 'tools', 'agents', 'ask'],
  ['activity', 'refresh', 'sampling'],
  ['config', 'settings'],
] as const;

/** Discover is a way to add a server, so it lies under Servers and not in the sidebar. */
export const PAGE_IDS = [...PAGE_GROUPS.flat(), 'discover'] as const;
export type PageId = (typeof PAGE_IDS)[number];

/** What opens a page together with Ctrl or Cmd. There are only nine digits, and the config's editor has D. */
export const keyOfPage = (page: PageId): string =>
  page === 'discover' ? 'e' : String(PAGE_IDS.indexOf(page) + 1);

/** The tabs of one server. Each is registered in renderer/features/server/tabs.ts. */
export const SERVER_TAB_IDS = ['overview', 'tools', 'settings', 'logs', 'traffic'] as const;
export type ServerTab = (typeof SERVER_TAB_IDS)[number];

/** A place in the window, which the tray and notifications can open too. */
export type Route =
  | { page: Exclude<PageId, 'servers' | 'config' | 'agents'> }
  | { page: 'agents'; tab?: 'agents' | 'projects' }
  | { page: 'servers'; dialog?: 'add' | 'import' }
  | { page: 'config'; line?: number }
  /** `tool` is the exposed name of the tool to select. */
  | { page: 'server'; name: string; tab: ServerTab; tool?: string };
