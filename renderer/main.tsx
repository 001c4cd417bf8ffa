import './stores/jitless';
import './ui/tokens.css';
import './ui/base.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app/app';
import { client } from './stores/client';
import { followHost } from './stores/host';
import { navigate } from './stores/navigation';
import { toastError } from './stores/toasts';

followHost();
client.call('desktop.watchRoutes', {}, { onProgress: navigate }).catch(toastError);

const container = document.getElementById('root');
if (container)
  createRoot(container).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
