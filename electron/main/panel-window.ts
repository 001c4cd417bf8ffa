import { join } from 'node:path';
import { app, BrowserWindow, nativeTheme } from 'electron';
import type { RunningHost } from '#node/start-host';
import type { Route } from '#shared/routes';
import { icon } from './icons';
import { connectPanel } from './panel-ipc';
import { confine, PANEL_ORIGIN } from './panel-session';
import { MINIMUM_SIZE, WindowSize } from './window-size';

/** The page's own background, so that opening or resizing the window never flashes another colour. */
const background = (): string => (nativeTheme.shouldUseDarkColors ? '#111215' : '#f5f5f7');

/** The one window. Closing destroys it, and `show` makes a new one. */
export class PanelWindow {
  private window: BrowserWindow | undefined;
  private readonly size: Promise<WindowSize>;
  private waitingRoute: Route | undefined;
  private followRoute: ((route: Route) => void) | undefined;

  constructor(private readonly host: Promise<RunningHost>) {
    this.size = host.then(({ home }) => WindowSize.open(home));
    nativeTheme.on('updated', () => this.window?.setBackgroundColor(background()));
  }

  get current(): BrowserWindow | undefined {
    return this.window;
  }

  async show(route?: Route): Promise<void> {
    if (route && this.followRoute) this.followRoute(route);
    else this.waitingRoute = route ?? this.waitingRoute;
    const [host, size] = await Promise.all([this.host, this.size]);
    this.window ??= this.create(host, size);
    if (this.window.isMinimized()) this.window.restore();
    this.window.show();
    // The user may be in another app, such as the terminal that ran `talaria`.
    app.focus({ steal: true });
  }

  /** Resolves once the window's size is on disk. */
  async close(): Promise<void> {
    const size = await this.size;
    if (this.window) size.remember(this.window);
    this.window?.destroy();
    await size.saved;
  }

  /** Reports the pages that `show` is asked for. One asked for before the page had loaded comes first. */
  watchRoutes(report: (route: Route) => void, signal: AbortSignal): void {
    this.followRoute = report;
    signal.addEventListener('abort', () => {
      if (this.followRoute === report) this.followRoute = undefined;
    });
    if (this.waitingRoute) report(this.waitingRoute);
    this.waitingRoute = undefined;
  }

  private create(host: RunningHost, size: WindowSize): BrowserWindow {
    const { width, height, maximized } = size.forScreen();
    const window = new BrowserWindow({
      width,
      height,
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
    if (maximized) window.maximize();
    window.on('close', () => size.remember(window));
    window.on('closed', () => (this.window = undefined));
    // A crashed page is only a blank frame. Without it, the next `show` starts a working one.
    window.webContents.on('render-process-gone', () => setImmediate(() => window.destroy()));
    confine(window.webContents);
    connectPanel(window.webContents, host);
    // Loading is cut short, and rejects, when the window closes first.
    window.loadURL(`${PANEL_ORIGIN}/index.html`).catch(() => undefined);
    return window;
  }
}
