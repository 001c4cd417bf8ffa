import { outputOf, pathOf, run, SetupError } from './commands.mjs';

/**
 * Debian packages, each with the command, library or font that shows it is there.
 * Looking for those, and not for the package, also works on other distributions.
 * @typedef {Record<string, string>} Packages
 */

/** @type {Packages} */
export const APP_PACKAGES = {
  libasound2: 'libasound.so.2',
  libgbm1: 'libgbm.so.1',
  'libgtk-3-0': 'libgtk-3.so.0',
  libnss3: 'libnss3.so',
};

/** @type {Packages} */
export const SANDBOX_PACKAGES = { bubblewrap: 'bwrap', socat: 'socat' };

/** @type {Packages} */
export const DESKTOP_PACKAGES = {
  ...APP_PACKAGES,
  ...SANDBOX_PACKAGES,
  dbus: 'dbus-daemon',
  dunst: 'dunst',
  'fonts-inter': 'Inter:',
  'fonts-noto-cjk': 'Noto Sans CJK',
  'gnome-keyring': 'gnome-keyring-daemon',
  'libglib2.0-bin': 'gio',
  libnotify4: 'libnotify.so.4',
  'libsecret-1-0': 'libsecret-1.so.0',
  'libsecret-tools': 'secret-tool',
  trayer: 'trayer',
  xdotool: 'xdotool',
  xvfb: 'Xvfb',
  zip: 'zip',
};

/**
 * Installs the missing packages as root, and names them to anyone else.
 * @param {Packages} packages
 */
export function ensureSystemPackages(packages) {
  if (process.platform !== 'linux') return;
  const librariesAndFonts = outputOf('/sbin/ldconfig', ['-p']) + outputOf('fc-list', []);
  const missing = Object.entries(packages)
    .filter(([, sign]) => !pathOf(sign) && !librariesAndFonts.includes(sign))
    .map(([name]) => name);
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !pathOf('apt-get'))
    throw new SetupError(
      `System packages are missing. On Debian or Ubuntu, run:\n  sudo apt-get install ${missing.join(' ')}`,
    );
  console.error(`Installing ${missing.join(', ')}…`);
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qq', '--no-install-recommends', ...missing], {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    stdio: ['ignore', 'ignore', 2],
  });
}
