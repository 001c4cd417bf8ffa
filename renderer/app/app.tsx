import { useEffect, useState, type ReactNode } from 'react';
import { HistoryNotices } from '../features/activity/history-notices';
import { ConfigBanners } from '../features/config-status/config-banners';
import { WaitingQuestions } from '../features/elicitation/waiting-questions';
import { FixDialogs } from '../features/fixes/fix-dialogs';
import { followHost, useHost, useSlice } from '../stores/host';
import { useLanguage } from '../stores/language';
import { useRoute } from '../stores/navigation';
import { onDemand } from '../ui/on-demand';
import { useShortcut } from '../ui/shortcut';
import { Boundary, ErrorState, Loading } from '../ui/states';
import { Toaster } from '../ui/toaster';
import { WindowDialog } from '../ui/window-dialog';
import styles from './app.module.css';
import { CommandPalette } from './command-palette';
import { PAGES } from './pages';
import { Sidebar } from './sidebar';
import { StatusStrip } from './status-strip';

const ServerPage = onDemand(() => import('../features/server/server-page'));
const ApprovalDialog = onDemand(() => import('../features/approvals/approval-dialog'));

export function App(): ReactNode {
  const language = useLanguage();
  const ready = useHost(({ snapshot }) => snapshot !== null);
  const error = useHost((host) => host.error);
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);

  if (ready && !error)
    return (
      <Boundary>
        <Shell />
      </Boundary>
    );
  return (
    <main className={styles.blank}>
      {error ? <ErrorState error={error} onRetry={followHost} /> : <Loading />}
    </main>
  );
}

function Shell(): ReactNode {
  const [paletteOpen, setPaletteOpen] = useState(false);
  const [call] = useSlice('approvals').calls;
  useShortcut('k', () => setPaletteOpen(!paletteOpen));
  return (
    <div className={styles.shell}>
      <Sidebar onSearch={() => setPaletteOpen(true)} />
      <main className={styles.main}>
        <ConfigBanners />
        <HistoryNotices />
        <CurrentPage />
      </main>
      <StatusStrip />
      {paletteOpen && <CommandPalette onClose={() => setPaletteOpen(false)} />}
      <WaitingQuestions />
      {call && <ApprovalDialog key={call.id} call={call} />}
      <WindowDialog />
      <FixDialogs />
      <Toaster />
    </div>
  );
}

function CurrentPage(): ReactNode {
  const route = useRoute();
  if (route.page === 'server')
    return (
      <Boundary key={`server:${route.name}`}>
        <ServerPage name={route.name} tab={route.tab} />
      </Boundary>
    );
  const { Content } = PAGES[route.page];
  return (
    <Boundary key={route.page}>
      <Content />
    </Boundary>
  );
}
