import { createElement, useEffect, useState, type ReactNode } from 'react';
import { ConfigBanners } from '../features/config-status/config-banners';
import { ServerPage } from '../features/server/server-page';
import { followHost, useHost, useIsReady } from '../stores/host';
import { useLanguage } from '../stores/language';
import { useRoute } from '../stores/navigation';
import { perform } from '../stores/perform';
import { useWindowGuard } from '../stores/unsaved';
import { InPage, leavePage } from '../ui/close-guard';
import { useShortcut } from '../ui/shortcut';
import { Boundary, ErrorState, Loading } from '../ui/states';
import { Toaster } from '../ui/toaster';
import styles from './app.module.css';
import { CommandPalette } from './command-palette';
import { Dialogs } from './dialogs';
import { Notices } from './notices';
import { PAGES } from './pages';
import { Sidebar } from './sidebar';
import { StatusStrip } from './status-strip';

/** The frame is drawn while the host is still starting, which gets the fonts and the first layout out of the way. */
export function App(): ReactNode {
  const language = useLanguage();
  const isReady = useIsReady();
  const error = useHost((host) => host.error);
  const [paletteOpen, setPaletteOpen] = useState(false);
  useShortcut('k', () => leavePage(() => setPaletteOpen(!paletteOpen)));
  useWindowGuard();
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);

  return (
    <div className={styles.shell}>
      <Sidebar onSearch={() => setPaletteOpen(true)} />
      <main className={styles.main}>
        {isReady ? <Content /> : error ? <ErrorState error={error} onRetry={followHost} /> : <Loading />}
      </main>
      {isReady && (
        <>
          <StatusStrip />
          {paletteOpen && <CommandPalette onClose={() => setPaletteOpen(false)} />}
          <Dialogs />
        </>
      )}
      <Toaster />
    </div>
  );
}

function Content(): ReactNode {
  const route = useRoute();
  useEffect(() => {
    requestIdleCallback(() => void perform('desktop.drawn', {}));
  }, []);
  return (
    <InPage value>
      <ConfigBanners />
      <Notices />
      {route.page === 'server' ? (
        <Boundary key={`server:${route.name}`}>
          <ServerPage name={route.name} tab={route.tab} />
        </Boundary>
      ) : (
        <Boundary key={route.page}>{createElement(PAGES[route.page].Content)}</Boundary>
      )}
    </InPage>
  );
}
