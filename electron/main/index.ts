import { join } from 'node:path';
import { app, BrowserWindow } from 'electron';
import { PANEL_ORIGIN, registerPanelScheme, securePanelSession } from './panel-session';

registerPanelScheme();
void app.whenReady().then(() => {
  securePanelSession();
  const window = new BrowserWindow({
    width: 1200,
    height: 780,
    webPreferences: { preload: join(import.meta.dirname, '../preload/index.cjs') },
  });
  return window.loadURL(`${PANEL_ORIGIN}/index.html`);
});
