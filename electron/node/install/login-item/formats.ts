// Each system runs the files in one folder at login. Unlike Electron's login items, such a file can carry
// variables, works for an npm installation, and can be written by a host with no window.
import { join } from 'node:path';
import type { Launch } from '#shared/agents';
import type { Environment } from '../../processes/environment';

export interface LoginFormat {
  path: (name: string, userHome: string, env: Environment) => string;
  /** One word of the command, as it stands in the file. */
  word: (word: string) => string;
  text: (name: string, launch: Launch) => string;
}

const lines = (...all: string[]): string => `${all.join('\n')}\n`;

/** A word is unquoted twice: by the rules of `Exec`, after those of any string in a desktop entry. */
function execWord(word: string): string {
  const quoted = `"${word.replace(/["`$\\]/g, '\\$&')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%');
}

const xdgAutostart: LoginFormat = {
  path: (name, userHome, env) =>
    join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'autostart', `${name}.desktop`),
  word: execWord,
  text(_name, { command, args, env }) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return lines(
      '[Desktop Entry]',
      'Type=Application',
      'Name=Talaria',
      `Exec=env ${[...variables, command, ...args].map(execWord).join(' ')}`,
      'Icon=talaria',
      'Terminal=false',
    );
  },
};

const element = (tag: string, text: string): string =>
  `<${tag}>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</${tag}>`;

const launchAgent: LoginFormat = {
  path: (name, userHome) => join(userHome, 'Library/LaunchAgents', `app.${name}.plist`),
  word: (word) => element('string', word),
  text: (name, { command, args, env }) =>
    lines(
      '<?xml version="1.0" encoding="UTF-8"?>',
      '<plist version="1.0"><dict>',
      `<key>Label</key>${element('string', `app.${name}`)}`,
      '<key>ProgramArguments</key><array>',
      ...[command, ...args].map((word) => element('string', word)),
      '</array>',
      '<key>EnvironmentVariables</key><dict>',
      ...Object.entries(env).map(([key, value]) => element('key', key) + element('string', value)),
      '</dict>',
      '<key>RunAtLoad</key><true/>',
      '<key>AbandonProcessGroup</key><true/>',
      // Otherwise launchd throttles the host, and every server with it.
      '<key>ProcessType</key><string>Interactive</string>',
      '</dict></plist>',
    ),
};

const batchWord = (word: string): string => `"${word.replaceAll('%', '%%')}"`;

const startupScript: LoginFormat = {
  path: (name, userHome, { APPDATA = join(userHome, 'AppData/Roaming') }) =>
    join(APPDATA, 'Microsoft/Windows/Start Menu/Programs/Startup', `${name}.cmd`),
  word: batchWord,
  text: (_name, { command, args, env }) =>
    lines(
      '@echo off',
      // The lines that follow are UTF-8.
      'chcp 65001 >nul',
      ...Object.entries(env).map(([name, value]) => `set ${batchWord(`${name}=${value}`)}`),
      `start "Talaria" /min ${[command, ...args].map(batchWord).join(' ')}`,
    ).replaceAll('\n', '\r\n'),
};

export function loginFormat(platform: NodeJS.Platform): LoginFormat {
  if (platform === 'darwin') return launchAgent;
  return platform === 'win32' ? startupScript : xdgAutostart;
}
