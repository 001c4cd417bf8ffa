import { join } from 'node:path';
import { app, dialog } from 'electron';
import { demoEnvironment } from '#node/demo';
import { talariaHome } from '#node/home';
import { messageOf } from '#shared/errors';
import { runDesktop } from './desktop';
import { readOptions } from './options';
import { prepareChromium } from './panel-session';

const options = readOptions(process.argv.slice(1));

async function start(): Promise<void> {
  const demo = options.demo ? demoEnvironment(process.env) : undefined;
  if (demo) process.once('exit', demo.remove);
  const env = demo?.env ?? process.env;
  app.setPath('userData', join(talariaHome(env), 'chromium'));
  // Windows shows notifications only for the id that the installer gave the app's shortcut.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'app.talaria' : process.execPath);
  prepareChromium();

  await app.whenReady();
  tellLauncher();
  await runDesktop(options, env);
}

/** The `talaria` command waits for this word, and serves without a window if Electron ends before it. */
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
