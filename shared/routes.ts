/** The pages in the sidebar. Each is registered in renderer/app/pages.ts. */
export type PageId = 'servers' | 'tools' | 'refresh' | 'activity';

/** The tabs of one server. Each is registered in renderer/features/server/tabs.ts. */
export type ServerTab = 'overview' | 'tools' | 'logs';

/** A place in the window, which the tray and notifications can open too. */
export type Route =
  | { page: PageId }
  /** `tool` is the exposed name of the tool to select. */
  | { page: 'server'; name: string; tab: ServerTab; tool?: string };
