import { isDeepStrictEqual } from 'node:util';
import { app, BrowserWindow, Menu, Tray, type MenuItemConstructorOptions } from 'electron';
import type { Translate } from '#shared/message';
import type { Snapshot } from '#shared/state';
import type { RunCommand } from './commands';
import { icon } from './icons';
import type { Notice } from './incidents';
import { trayModel, type TrayItem, type TrayModel } from './tray-model';

const isMac = process.platform === 'darwin';
const MOST_UNSEEN = 5;

export class StatusTray {
  private tray: Tray | undefined;
  private model: TrayModel | undefined;
  private last: { snapshot: Snapshot; words: Translate } | undefined;
  private unseen: Notice[] = [];

  constructor(private readonly run: RunCommand) {
    // The window shows all that they would have said.
    app.on('browser-window-focus', () => {
      this.unseen = [];
      this.draw();
    });
  }

  update(snapshot: Snapshot, words: Translate): void {
    // A flood of log lines brings batch after batch in which no server has changed.
    const before = this.last?.snapshot;
    this.last = { snapshot, words };
    if (before?.servers !== snapshot.servers || !isDeepStrictEqual(before.slices, snapshot.slices))
      this.draw();
  }

  /** Shows a notification that the system would not, until the window is next looked at. */
  keep(notice: Notice): void {
    if (BrowserWindow.getFocusedWindow()) return;
    this.unseen = [notice, ...this.unseen].slice(0, MOST_UNSEEN);
    this.draw();
  }

  private draw(): void {
    if (!this.last) return;
    // Replacing the menu closes it under the user's pointer, so that is done only for a real change.
    const model = trayModel(this.last.snapshot, this.last.words, this.unseen);
    if (isDeepStrictEqual(model, this.model)) return;
    const image = icon(`tray-${model.health}${isMac ? 'Template' : ''}`);
    if (!this.tray) {
      this.tray = new Tray(image);
      // On macOS a click opens the menu.
      if (!isMac) this.tray.on('click', () => this.run({ type: 'open' }));
    } else if (model.health !== this.model?.health) this.tray.setImage(image);
    if (isMac) this.tray.setTitle(this.unseen.length > 0 ? String(this.unseen.length) : '');
    this.tray.setToolTip(`${app.name}: ${model.summary}`);
    this.tray.setContextMenu(Menu.buildFromTemplate(model.items.map((item) => this.menuItem(item))));
    this.model = model;
  }

  private menuItem(item: TrayItem): MenuItemConstructorOptions {
    if (item === 'separator') return { type: 'separator' };
    const { label, health, command, submenu } = item;
    return {
      // A single ampersand would mark a shortcut key and vanish.
      label: label.replaceAll('&', '&&'),
      icon: health && icon(`badge-${health}`),
      enabled: Boolean(command ?? submenu),
      click: command && (() => this.run(command)),
      submenu: submenu?.map((child) => this.menuItem(child)),
    };
  }
}
