import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { app, clipboard, dialog, shell, type BrowserWindow } from 'electron';
import type { Handlers } from '#shared/contract/declare';
import type { desktopMethods } from '#shared/contract/desktop';
import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { PanelWindow } from './panel-window';
import type { LossGuard } from './loss-guard';

export function desktopHandlers(panel: PanelWindow, guard: LossGuard): Handlers<typeof desktopMethods> {
  const dialogParent = (): BrowserWindow => {
    if (!panel.current) throw new TalariaError('unavailable', say('desktop:errors.noWindow'));
    return panel.current;
  };

  return {
    'desktop.show': () => panel.show(),
    'desktop.drawn': () => panel.markDrawn(),
    'desktop.watchRoutes': async (_input, { report, signal }) => {
      panel.watchRoutes(report, signal);
      await once(signal, 'abort');
    },
    'desktop.guardUnsaved': async ({ names }, { signal }) => {
      signal.throwIfAborted();
      guard.hold(names, signal);
      await once(signal, 'abort');
    },
    'desktop.openLink': ({ url }) => shell.openExternal(url),
    'desktop.openConfig': async () => {
      const { slices } = await (await panel.host).client().call('state.snapshot', {});
      await openNearest(slices.config.path);
    },
    'desktop.copy': ({ text }) => clipboard.writeText(text),
    'desktop.saveFile': async ({ name, text }) => {
      const defaultPath = join(app.getPath('downloads'), basename(name));
      const { canceled, filePath } = await dialog.showSaveDialog(dialogParent(), { defaultPath });
      if (canceled || !(await guard.allowsWriting(dialogParent(), filePath))) return null;
      await writeFile(filePath, text).catch((error: unknown) => {
        throw new TalariaError(
          'failed',
          say('desktop:errors.cannotSave', { path: filePath, reason: messageOf(error) }),
        );
      });
      return filePath;
    },
    'desktop.chooseFile': async () => {
      // Configs usually lie in a folder whose name starts with a dot.
      const { filePaths } = await dialog.showOpenDialog(dialogParent(), {
        properties: ['openFile', 'showHiddenFiles'],
      });
      return filePaths[0] ?? null;
    },
    'desktop.chooseFolder': async () => {
      const { filePaths } = await dialog.showOpenDialog(dialogParent(), { properties: ['openDirectory'] });
      return filePaths[0] ?? null;
    },
  };
}

/** Opens `path`, or the nearest folder above it that exists. */
async function openNearest(path: string): Promise<void> {
  if (!existsSync(path) && dirname(path) !== path) return openNearest(dirname(path));
  const reason = await shell.openPath(path);
  if (reason) throw new TalariaError('failed', say('desktop:errors.cannotOpen', { path, reason }));
}
