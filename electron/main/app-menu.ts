import { Menu, type ContextMenuParams, type MenuItemConstructorOptions } from 'electron';
import type { host } from '#shared/locales/en/host';
import type { Translate } from '#shared/message';
import { keyOfPage, PAGE_GROUPS, type Route } from '#shared/routes';
import type { RunCommand } from './commands';

type Role = keyof typeof host.desktop.roles | '-';

/** Electron's own labels for these are in English only. */
function roleItems(words: Translate, roles: Role[]): MenuItemConstructorOptions[] {
  return roles.map((role) =>
    role === '-' ? { type: 'separator' } : { role, label: words(`desktop:roles.${role}`) },
  );
}

/** The right-click menu of a text field or a selection. Electron shows none by itself. */
export function showTextMenu(words: Translate, { isEditable, selectionText }: ContextMenuParams): void {
  if (!isEditable && selectionText === '') return;
  const roles: Role[] = isEditable ? ['cut', 'copy', 'paste', '-', 'selectAll'] : ['copy'];
  Menu.buildFromTemplate(roleItems(words, roles)).popup();
}

/** The menu bar, which the shortcuts hang on. */
export function setAppMenu(words: Translate, run: RunCommand): void {
  const isMac = process.platform === 'darwin';
  const items = (...roles: Role[]): MenuItemConstructorOptions[] => roleItems(words, roles);
  const link = (label: string, keys: string, route: Route): MenuItemConstructorOptions => ({
    label,
    accelerator: `CmdOrCtrl+${keys}`,
    click: () => run({ type: 'open', route }),
  });

  const settings = link(words('desktop:menu.settings'), ',', { page: 'settings' });
  const application = {
    label: 'Talaria',
    submenu: [...items('about', '-'), settings, ...items('-', 'hide', 'hideOthers', '-', 'quit')],
  };
  const file: MenuItemConstructorOptions[] = [
    link(words('desktop:menu.addServer'), 'N', { page: 'servers', dialog: 'add' }),
    link(words('desktop:menu.import'), 'Shift+N', { page: 'servers', dialog: 'import' }),
    ...items('-'),
    {
      label: words('desktop:menu.openConfig'),
      accelerator: 'CmdOrCtrl+O',
      click: () => run({ type: 'open-config' }),
    },
    { label: words('desktop:menu.reload'), accelerator: 'CmdOrCtrl+R', click: () => run({ type: 'reload' }) },
    ...(isMac ? items('-', 'close') : [...items('-'), settings, ...items('-', 'close', 'quit')]),
  ];
  const edit = items('undo', 'redo', '-', 'cut', 'copy', 'paste', 'selectAll');
  const view: MenuItemConstructorOptions[] = [
    // The role's own shortcut needs Shift on most keyboards.
    { role: 'zoomIn', accelerator: 'CmdOrCtrl+=', visible: false },
    ...items('zoomIn', 'zoomOut', 'resetZoom', '-', 'minimize', 'togglefullscreen', '-', 'toggleDevTools'),
  ];
  const go = [...PAGE_GROUPS, ['discover'] as const].flatMap((pages, index) => [
    ...(index > 0 ? items('-') : []),
    ...pages.map((page) => link(words(`desktop:pages.${page}`), keyOfPage(page).toUpperCase(), { page })),
  ]);
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [application] : []),
      { label: words('desktop:menu.file'), submenu: file },
      { label: words('desktop:menu.edit'), submenu: edit },
      { label: words('desktop:menu.view'), submenu: view },
      { label: words('desktop:menu.go'), submenu: go },
    ]),
  );
}
