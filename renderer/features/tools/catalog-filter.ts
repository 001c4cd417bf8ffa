import { Kept } from '../../stores/kept';
import { navigate } from '../../stores/navigation';
import type { Sort } from '../../ui/sort-button';

export interface CatalogFilter {
  query: string;
  view: 'all' | 'unused' | 'findings' | 'withheld';
  sort: Sort<'tokens' | 'calls'>;
  /** The servers whose groups were opened or closed by hand. */
  toggled: string[];
}

export const NO_FILTER: CatalogFilter = { query: '', view: 'all', sort: null, toggled: [] };

export const catalogFilter = new Kept(NO_FILTER);

export function showUnusedTools(): void {
  catalogFilter.set({ ...NO_FILTER, view: 'unused', sort: { column: 'tokens', descending: true } });
  navigate({ page: 'tools' });
}
