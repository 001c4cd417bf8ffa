/** The pages in the sidebar. Each is registered in renderer/app/pages.ts. */
export type PageId =
  'servers' | 'tools' | 'refresh' | 'agents' | 'sampling' | 'ask' | 'activity' | 'config' | 'settings';

/** The tabs of one server. Each is registered in renderer/features/server/tabs.ts. */
export type ServerTab = 'overview' | 'tools' | 'settings' | 'logs';

/** A place in the window, which the tray and notifications can open too. */
export type Route =
  | { page: Exclude<PageId, 'config'> }
  | { page: 'config'; line?: number }
  /** `tool` is the exposed name of the tool to select. */
  | { page: 'server'; name: string; tab: ServerTab; tool?: string };
