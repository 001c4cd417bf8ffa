import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { dialog, type BrowserWindow } from 'electron';
import { HOST_WORDS } from '#shared/locales/host-words';
import type { Translate } from '#shared/message';

/** Asks before unsaved input or a file is lost. The box is the system's, so a stuck page cannot hold the window open. */
export class LossGuard {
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
    return this.ask(window, 'unsaved', this.held.names, this.words(`desktop:unsaved.${act}`));
  }

  /** Whether `path` may be written. On Linux, Electron's save dialog does not ask about a file that is there. */
  async allowsWriting(window: BrowserWindow, path: string): Promise<boolean> {
    if (process.platform !== 'linux' || !existsSync(path)) return true;
    return this.ask(window, 'replace', path, this.words('desktop:replace.confirm'));
  }

  private async ask(
    window: BrowserWindow,
    topic: 'unsaved' | 'replace',
    detail: string,
    yes: string,
  ): Promise<boolean> {
    if (this.isAsking) return false;
    this.isAsking = true;
    window.show();
    const { response } = await dialog.showMessageBox(window, {
      type: 'warning',
      title: this.words(`desktop:${topic}.title`),
      message: this.words(`desktop:${topic}.message`),
      detail,
      buttons: [yes, this.words(`desktop:${topic}.keep`)],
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
