import { setTimeout as sleep } from 'node:timers/promises';
import { app, type BrowserWindow, type ContextMenuParams } from 'electron';
import type { RunningHost } from '#node/host/start-host';
import type { Route } from '#shared/routes';
import { createWindow } from './create-window';
import { pageServed } from './panel-session';
import type { LossGuard } from './loss-guard';
import type { WindowSize } from './window-size';

/** The first window gets a head start on other work, but a page that is stuck holds nothing up for long. */
const HEAD_START_MS = 1000;

interface WindowParts {
  host: RunningHost;
  size: WindowSize;
  guard: LossGuard;
}

/** The one window. Closing destroys it, and `show` makes a new one. */
export class PanelWindow {
  /** Hands the window its host. The window is made first, because the host needs its handlers to start. */
  attach: (parts: WindowParts) => void = () => undefined;
  private readonly attached = new Promise<WindowParts>((resolve) => (this.attach = resolve));
  readonly host = this.attached.then(({ host }) => host);
  onTextMenu: ((target: ContextMenuParams) => void) | undefined;
  /** The page calls this when it has drawn the host's state. */
  markDrawn: () => void = () => undefined;
  /** Resolves when no first window is on its way any more. */
  settled: Promise<void> = Promise.resolve();
  private prepared: BrowserWindow | undefined;
  private window: BrowserWindow | undefined;
  private waitingRoute: Route | undefined;
  private followRoute: ((route: Route) => void) | undefined;

  get current(): BrowserWindow | undefined {
    return this.window;
  }

  /** Starts loading the page out of sight, for the next `show`. Resolves when it has its files. */
  prepare(): Promise<void> {
    this.prepared = createWindow(this.host).on('closed', () => (this.prepared = undefined));
    const drawn = new Promise<void>((resolve) => (this.markDrawn = resolve));
    this.settled = Promise.race([drawn, this.attached.then(() => sleep(HEAD_START_MS))]);
    return Promise.race([pageServed(), sleep(HEAD_START_MS)]);
  }

  async show(route?: Route): Promise<void> {
    if (route && this.followRoute) this.followRoute(route);
    else this.waitingRoute = route ?? this.waitingRoute;
    const { size, guard } = await this.attached;
    if (!this.window) {
      this.window = this.prepared ?? createWindow(this.host);
      this.window.on('closed', () => (this.window = undefined));
      this.window.webContents.on('context-menu', (_event, target) => this.onTextMenu?.(target));
      size.restore(this.window);
      guard.watch(this.window);
    }
    if (this.window.isMinimized()) this.window.restore();
    this.window.show();
    // The user may be in another app, such as the terminal that ran `talaria`.
    app.focus({ steal: true });
  }

  /** Resolves once the window's size is on disk. */
  async close(): Promise<void> {
    const { size } = await this.attached;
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
}
