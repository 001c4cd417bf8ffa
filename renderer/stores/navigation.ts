import { create } from 'zustand';
import type { Route, ServerTab } from '#shared/routes';

export const useRoute = create<Route>(() => ({ page: 'servers' }));

export function navigate(route: Route): void {
  useRoute.setState(route, true);
}

export function openServer(name: string, tab: ServerTab = 'overview', tool?: string): void {
  navigate({ page: 'server', name, tab, tool });
}

export function openConfigLine(line: number): void {
  navigate({ page: 'config', line });
}
