import { setImmediate } from 'node:timers/promises';
import { dialog, type BrowserWindow } from 'electron';
import { HOST_WORDS } from '#shared/locales/host-words';
import type { Translate } from '#shared/message';

/** Asks before the window's unsaved input is lost. The box is the system's, so a stuck page cannot hold the window open. */
export class UnsavedGuard {
  words: Translate = HOST_WORDS.en;
  private held: { names: string } | undefined;
  private isAsking = false;

  /** Makes closing `window` ask first. */
  watch(window: BrowserWindow): void {
    window.on('close', (event) => {
      if (!this.held) return;
      event.preventDefault();
      void this.allows(window, 'close').then((isAllowed) => isAllowed && window.destroy());
    });
  }

  /** `names` says where the input is. It counts as unsaved until `signal` aborts. */
  hold(names: string, signal: AbortSignal): void {
    const held = (this.held = { names });
    signal.addEventListener('abort', () => {
      if (this.held === held) this.held = undefined;
    });
  }

  /** Whether the user lets the input go. */
  async allows(window: BrowserWindow | undefined, act: 'close' | 'quit'): Promise<boolean> {
    if (!window || !this.held) return true;
    if (this.isAsking) return false;
    this.isAsking = true;
    window.show();
    const { response } = await dialog.showMessageBox(window, {
      type: 'warning',
      title: this.words('desktop:unsaved.title'),
      message: this.words('desktop:unsaved.message'),
      detail: this.held.names,
      buttons: [this.words(`desktop:unsaved.${act}`), this.words('desktop:unsaved.keep')],
      defaultId: 1,
      cancelId: 1,
      noLink: true,
    });
    // On Linux, destroying the window while its box is still handling the answer crashes Electron.
    await setImmediate();
    this.isAsking = false;
    return response === 0;
  }
}
