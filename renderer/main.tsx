import './stores/jitless';
import './ui/tokens.css';
import './ui/base.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import type { Route } from '#shared/routes';
import { App } from './app/app';
import { openAddServer, openImport } from './features/add-server/dialogs';
import { client } from './stores/client';
import { followHost } from './stores/host';
import { navigate } from './stores/navigation';
import { toastError } from './stores/toasts';
import { leavePage } from './ui/close-guard';
import { watchPresses } from './ui/presses';
import { Boundary } from './ui/states';

function follow(route: Route): void {
  navigate(route);
  if (route.page !== 'servers') return;
  if (route.dialog === 'add') openAddServer();
  if (route.dialog === 'import') openImport();
}

watchPresses();
followHost();
client
  .call('desktop.watchRoutes', {}, { onProgress: (route) => leavePage(() => follow(route)) })
  .catch(toastError);

const container = document.getElementById('root');
if (container)
  createRoot(container).render(
    <StrictMode>
      <Boundary>
        <App />
      </Boundary>
    </StrictMode>,
  );
