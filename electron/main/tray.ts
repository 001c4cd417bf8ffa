import { isDeepStrictEqual } from 'node:util';
import { app, Menu, Tray, type MenuItemConstructorOptions } from 'electron';
import type { Translate } from '#shared/message';
import type { Snapshot } from '#shared/state';
import type { RunCommand } from './commands';
import { icon } from './icons';
import { trayModel, type TrayItem, type TrayModel } from './tray-model';

const isMac = process.platform === 'darwin';

export class StatusTray {
  private tray: Tray | undefined;
  private model: TrayModel | undefined;
  private snapshot: Snapshot | undefined;

  constructor(private readonly run: RunCommand) {}

  update(snapshot: Snapshot, words: Translate): void {
    // A flood of log lines brings batch after batch in which no server has changed.
    const last = this.snapshot;
    this.snapshot = snapshot;
    if (last?.servers === snapshot.servers && isDeepStrictEqual(last.slices, snapshot.slices)) return;

    // Replacing the menu closes it under the user's pointer, so that is done only for a real change.
    const model = trayModel(snapshot, words);
    if (isDeepStrictEqual(model, this.model)) return;
    const image = icon(`tray-${model.health}${isMac ? 'Template' : ''}`);
    if (!this.tray) {
      this.tray = new Tray(image);
      // On macOS a click opens the menu.
      if (!isMac) this.tray.on('click', () => this.run({ type: 'open' }));
    } else if (model.health !== this.model?.health) this.tray.setImage(image);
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
