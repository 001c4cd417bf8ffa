import { join } from 'node:path';
import { app, BrowserWindow, nativeTheme, type WebContents } from 'electron';
import type { RunningHost } from '#node/host/start-host';
import type { HostMessage, HostPort } from '#shared/contract/port';
import { CHANNELS } from '../preload/channels';
import { icon } from './icons';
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

/** Gives each page that `contents` loads a port of its own, so that a reload cancels the old page's calls. */
function connectPanel(contents: WebContents, host: Promise<RunningHost>): void {
  let port: Promise<HostPort> | undefined;
  const reply = (message: HostMessage): void => {
    if (!contents.isDestroyed()) contents.send(CHANNELS.toPanel, message);
  };
  const disconnect = (): void => {
    void port?.then((open) => open.close());
    port = undefined;
  };

  contents.ipc.on(CHANNELS.toHost, ({ senderFrame }, message: unknown) => {
    if (senderFrame !== contents.mainFrame || senderFrame.origin !== PANEL_ORIGIN) return;
    port ??= host.then((started) => started.connect(reply, 'panel'));
    void port.then((open) => open.receive(message));
  });
  contents.on('did-navigate', disconnect);
  contents.on('render-process-gone', disconnect);
  contents.on('destroyed', disconnect);
}
