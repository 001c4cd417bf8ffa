export type ServerTab = 'overview' | 'tools' | 'logs';

/** A place in the window, which the tray and notifications can open too. */
export type Route =
  { page: 'servers' | 'tools' | 'refresh' } | { page: 'server'; name: string; tab: ServerTab };
