import { once } from 'node:events';
import { app, nativeTheme, powerMonitor, shell } from 'electron';
import { refreshLoginItem } from '#node/install/login-item/login-item';
import { startHost, type RunningHost } from '#node/host/start-host';
import { watchOwnFiles } from '#node/install/own-files';
import { followState } from '#shared/contract/follow-state';
import { messageOf } from '#shared/errors';
import { resolveLanguage, type Language } from '#shared/language';
import { HOST_WORDS } from '#shared/locales/host-words';
import { setAppMenu, showTextMenu } from './app-menu';
import { commandRunner } from './commands';
import { desktopHandlers } from './desktop-handlers';
import { Notifier } from './notifier';
import { relaunchArguments, type DesktopOptions } from './options';
import type { PanelWindow } from './panel-window';
import { stopBeforeQuitting } from './quit';
import { StatusTray } from './tray';
import { LossGuard } from './loss-guard';
import { WindowSize } from './window-size';

/** Starts the host and gives it a window, a tray and notifications, unless another app already has this home. */
export async function runDesktop(
  panel: PanelWindow,
  options: DesktopOptions,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  let stop = (): Promise<void> => Promise.resolve();
  const guard = new LossGuard();
  stopBeforeQuitting(
    () => stop(),
    () => guard.allows(panel.current, 'quit'),
    options,
  );

  const { config, port, demo } = options;
  let isOpening = !options.hidden;
  const browser = {
    open: (url: string) => shell.openExternal(url),
    isWindowOpen: () => isOpening || panel.current !== undefined,
  };
  const started = await startHost({
    env,
    config,
    port,
    demo,
    browser,
    launchAfter: panel.settled,
    desktop: desktopHandlers(panel, guard),
  });
  if (started.role === 'guest') {
    if (!options.hidden) await started.client.call('desktop.show', {});
    started.close();
    app.quit();
    return;
  }

  const { host } = started;
  const following = new AbortController();
  stop = async () => {
    following.abort();
    await panel.close();
    await host.stop();
  };
  panel.attach({ host, size: WindowSize.open(host.home), guard });
  await reflectState(host, panel, guard, following.signal);
  // The host notices sleep and a returning network by itself, but only at its next check.
  powerMonitor.on('resume', host.wake);
  watchOwnFiles(() => void relaunch(host, panel));
  app.on('activate', () => void panel.show());
  if (!options.hidden) await panel.show();
  isOpening = false;
  await panel.settled;
  const { slices } = await host.client().call('state.snapshot', {});
  if (slices.settings.startAtLogin)
    await refreshLoginItem(host.home, env).catch((error: unknown) => console.error(messageOf(error)));
}

/** Lets a new version take over. An open window may hold unsaved input, so it is waited for. */
async function relaunch(host: RunningHost, panel: PanelWindow): Promise<void> {
  if (panel.current) await once(panel.current, 'closed');
  await host.handOver('upgrade');
  if ((await host.stopped) === 'upgrade') app.relaunch({ args: relaunchArguments() });
  app.quit();
}

/** Keeps the theme, the menus, the tray and notifications in step with the host. Resolves once the theme is set. */
function reflectState(
  host: RunningHost,
  panel: PanelWindow,
  guard: LossGuard,
  signal: AbortSignal,
): Promise<void> {
  const client = host.client();
  const run = commandRunner(client, panel);
  const tray = new StatusTray(run);
  const notifier = new Notifier(run, (notice) => tray.keep(notice));
  const systemLocale = app.getLocale();
  let menuLanguage: Language | undefined;
  panel.onTextMenu = (target) => showTextMenu(HOST_WORDS[menuLanguage ?? 'en'], target);

  return new Promise((resolve) => {
    followState(
      client,
      (snapshot, activity) => {
        const { settings } = snapshot.slices;
        const language = resolveLanguage(settings.language, systemLocale);
        const words = HOST_WORDS[language];
        if (nativeTheme.themeSource !== settings.theme) nativeTheme.themeSource = settings.theme;
        guard.words = words;
        notifier.update(snapshot, activity, words);
        void panel.settled.then(() => {
          if (menuLanguage !== language) setAppMenu(words, run);
          menuLanguage = language;
          tray.update(snapshot, words);
        });
        resolve();
      },
      signal,
    ).catch((error: unknown) => {
      if (!signal.aborted) console.error(messageOf(error));
    });
  });
}
