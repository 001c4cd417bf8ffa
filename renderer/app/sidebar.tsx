import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { keyOfPage, PAGE_GROUPS, type PageId, type Route } from '#shared/routes';
import { useIsReady } from '../stores/host';
import { useT } from '../stores/language';
import { navigate, useRoute } from '../stores/navigation';
import { Kbd } from '../ui/badge';
import { leavePage } from '../ui/close-guard';
import { Logo } from '../ui/logo';
import { shortcutLabel, useShortcut } from '../ui/shortcut';
import { PAGES } from './pages';
import styles from './sidebar.module.css';

const sectionOf = ({ page }: Route): PageId => (page === 'server' || page === 'discover' ? 'servers' : page);

function usePageShortcut(page: PageId): void {
  useShortcut(keyOfPage(page), () => leavePage(() => navigate({ page })));
}

export function Sidebar({ onSearch }: { onSearch: () => void }): ReactNode {
  const t = useT();
  usePageShortcut('discover');
  return (
    <nav className={styles.sidebar} aria-label={t('shell:pages')}>
      <div className={styles.brand}>
        <Logo size={24} />
        Talaria
      </div>
      <button type="button" className={styles.search} onClick={onSearch}>
        <Search />
        <span>{t('shell:search')}</span>
        <Kbd>{shortcutLabel('k')}</Kbd>
      </button>
      {PAGE_GROUPS.map((pages) => (
        <div key={pages[0]} className={styles.group}>
          {pages.map((page) => (
            <PageLink key={page} page={page} />
          ))}
        </div>
      ))}
    </nav>
  );
}

function PageLink({ page }: { page: PageId }): ReactNode {
  const t = useT();
  const current = useRoute(sectionOf) === page;
  const isReady = useIsReady();
  const { title, icon: Icon, Badge } = PAGES[page];
  usePageShortcut(page);
  return (
    <button
      type="button"
      className={styles.link}
      aria-current={current && 'page'}
      onClick={() => navigate({ page })}
    >
      <Icon />
      <span>{t(title)}</span>
      {Badge && isReady && <Badge />}
    </button>
  );
}
