// The least that a tray app can be: an icon, and unless it is hidden, a window with one button.
import { join } from 'node:path';
import { app, BrowserWindow, Tray } from 'electron';

const here = (path) => join(import.meta.dirname, path);

app.setPath('userData', join(process.env.HOME, 'empty-app'));
app.on('window-all-closed', () => undefined);
app.on('ready', () => {
  // A tray icon that nothing refers to is collected.
  globalThis.tray = new Tray(here('../../../../build/icons/png/tray-ok.png'));
  if (process.argv.includes('--hidden')) return;
  const window = new BrowserWindow({ width: 1200, height: 780, webPreferences: { spellcheck: false } });
  void window.loadFile(here('index.html'));
});
