import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';
import { app, dialog, Menu } from 'electron';
import { demoEnvironment } from '#node/host/demo';
import { talariaHome } from '#node/host/home';
import { messageOf } from '#shared/errors';
import { readOptions } from './options';
import { prepareChromium, securePanelSession } from './panel-session';
import { PanelWindow } from './panel-window';

const options = readOptions(process.argv.slice(1));

async function start(): Promise<void> {
  const demo = options.demo ? demoEnvironment(process.env) : undefined;
  if (demo) process.once('exit', demo.remove);
  const env = demo?.env ?? process.env;
  const profile = join(talariaHome(env), 'chromium');
  app.setPath('userData', profile);
  // Code caches are written as the app ends, which would bring a demo's folder back.
  if (!demo) enableCompileCache(join(profile, 'Host Code Cache'));
  // Otherwise Electron builds a menu bar of its own, only to have it replaced.
  Menu.setApplicationMenu(null);
  // Windows shows notifications only for the id that the installer gave the app's shortcut.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'app.talaria' : process.execPath);
  prepareChromium({ codeCache: !demo });

  await app.whenReady();
  tellLauncher();
  securePanelSession();
  const panel = new PanelWindow();
  if (!options.hidden) await panel.prepare();
  // The host is most of the app's code. It is loaded here, from the code cache, while the page starts in its own process.
  const { runDesktop } = await import('./desktop');
  await runDesktop(panel, options, env);
  // Otherwise the new entries stay in memory until the app quits.
  flushCompileCache();
}

/** The `talaria` command waits for this message, and serves without a window if Electron ends before it. */
function tellLauncher(): void {
  if (process.connected) process.send?.('opened');
}

// Not awaited: Electron holds `ready` back until this module has run to its end.
start().catch((error: unknown) => {
  tellLauncher();
  console.error(messageOf(error));
  if (!options.attached && !options.hidden) dialog.showErrorBox(app.name, messageOf(error));
  app.exit(1);
});
