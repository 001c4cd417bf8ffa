import { join } from 'node:path';
import { app, BrowserWindow, nativeTheme } from 'electron';
import type { RunningHost } from '#node/host/start-host';
import { icon } from './icons';
import { connectPanel } from './panel-ipc';
import { confine, PANEL_ORIGIN } from './panel-session';

export const MINIMUM_SIZE = { width: 900, height: 600 };
export const DEFAULT_SIZE = { width: 1200, height: 780 };

/** The page's own background, so that opening or resizing the window never flashes another colour. */
const background = (): string => (nativeTheme.shouldUseDarkColors ? '#111215' : '#f5f5f7');

/** A hidden window that has begun to load the panel. What the page asks of `host` waits until it has started. */
export function createWindow(host: Promise<RunningHost>): BrowserWindow {
  const window = new BrowserWindow({
    ...DEFAULT_SIZE,
    minWidth: MINIMUM_SIZE.width,
    minHeight: MINIMUM_SIZE.height,
    useContentSize: true,
    show: false,
    title: app.name,
    icon: icon('app'),
    backgroundColor: background(),
    autoHideMenuBar: true,
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  const followTheme = (): void => window.setBackgroundColor(background());
  nativeTheme.on('updated', followTheme);
  window.on('closed', () => nativeTheme.off('updated', followTheme));
  // A crashed page is only a blank frame. Without it, the next window that is asked for is a working one.
  window.webContents.on('render-process-gone', () => setImmediate(() => window.destroy()));
  confine(window.webContents);
  connectPanel(window.webContents, host);
  // Loading is cut short, and rejects, when the window closes first.
  window.loadURL(`${PANEL_ORIGIN}/index.html`).catch(() => undefined);
  return window;
}
