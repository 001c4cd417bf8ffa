// The throwaway Linux desktop, as a person sees and works it: the screen, the tray and notifications.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ElectronApplication } from 'playwright';
import { vi } from 'vitest';
import { ROOT } from './desktop';

const SCREEN = { width: 1440, height: 900 };
const TRAY_HEIGHT = 28;
const run = (command: string, ...args: string[]) => execFileSync(command, args, { encoding: 'utf8' });

async function capture(electron: ElectronApplication) {
  const { png, tray } = await electron.evaluate(
    async ({ desktopCapturer }, { thumbnailSize, height }) => {
      const [{ thumbnail }] = await desktopCapturer.getSources({ types: ['screen'], thumbnailSize });
      const corner = thumbnail.crop({ x: thumbnailSize.width - 100, y: 0, width: 100, height });
      return { png: thumbnail.toPNG().toString('base64'), tray: corner.toBitmap().toString('base64') };
    },
    { thumbnailSize: SCREEN, height: TRAY_HEIGHT },
  );
  return { png: Buffer.from(png, 'base64'), tray: Buffer.from(tray, 'base64') };
}

export async function saveScreen(electron: ElectronApplication, name: string) {
  mkdirSync(join(ROOT, 'test-results'), { recursive: true });
  writeFileSync(join(ROOT, 'test-results', `${name}.png`), (await capture(electron)).png);
}

/** Whether the tray has a pixel of `colour`, given as `#rrggbb`. */
export async function trayShows(electron: ElectronApplication, colour: string) {
  const blueGreenRed = Buffer.from(colour.slice(1), 'hex').reverse();
  return (await capture(electron)).tray.includes(blueGreenRed);
}

export function clickTray(button: 'left' | 'right') {
  const place = [SCREEN.width - TRAY_HEIGHT / 2, TRAY_HEIGHT / 2].map(String);
  run('xdotool', 'mousemove', ...place, 'click', button === 'left' ? '1' : '3');
}

export function pressKeys(...keys: string[]) {
  run('xdotool', 'key', '--delay', '100', ...keys);
}

export function visibleWindows() {
  return run('xdotool', 'search', '--onlyvisible', '--name', '').trim().split('\n').length;
}

/** The ids of the open windows that bear the app's name. */
export function appWindows() {
  const { stdout } = spawnSync('xdotool', ['search', '--onlyvisible', '--name', '^Talaria$'], {
    encoding: 'utf8',
  });
  return stdout.split('\n').filter(Boolean);
}

export const notifications = {
  count: () => Number(run('dunstctl', 'count', 'displayed')),
  click: () => run('dunstctl', 'action'),
  /** Closes them all. Answers the title and body of the newest, as the notification service got them. */
  dismiss() {
    run('dunstctl', 'close-all');
    const history = run(
      'dbus-send',
      '--print-reply',
      '--dest=org.freedesktop.Notifications',
      '/org/freedesktop/Notifications',
      'org.dunstproject.cmd0.NotificationListHistory',
    );
    const field = (name: string) => new RegExp(`"${name}"\\s+variant\\s+string "(.*)"`).exec(history)?.[1];
    return { title: field('summary'), body: field('body') };
  },
};

function windowNamed(title: string) {
  const { stdout } = spawnSync('xdotool', ['search', '--onlyvisible', '--name', title], { encoding: 'utf8' });
  return stdout.split('\n').find(Boolean);
}

/** A dialog of the system's, once it is on the screen. `title` is a regular expression. */
export async function nativeDialog(title: string) {
  const id = await vi.waitUntil(() => windowNamed(title), { timeout: 60_000 });
  return {
    press(...keys: string[]) {
      // No window manager runs here to give it the keyboard.
      run('xdotool', 'windowfocus', '--sync', id);
      pressKeys(...keys);
    },
    closed: () => vi.waitUntil(() => windowNamed(title) !== id, { timeout: 60_000 }),
  };
}
