import { spawn, type ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import { findInstallation, NODE_VARIABLE } from '#node/install/installation';
import type { Launch } from '#shared/agents';
import { messageOf } from '#shared/errors';
import { say, type Message } from '#shared/message';
import { findRuntime, hasDisplay, PINNED_VERSION } from './find-runtime.mjs';
import { warn } from './output';

export interface OpenOptions {
  hidden: boolean;
  demo: boolean;
  config?: string;
  port?: number;
  /** Return as soon as the app is open, and leave it running. */
  detached?: boolean;
}

export type OpenResult = { opened: true; exitCode: number } | { opened: false; reason: Message };

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs the desktop app until it quits. Unless it is detached, the app ends with this process, however that ends. */
export async function openApp(options: OpenOptions): Promise<OpenResult> {
  // A terminal inside an Electron editor may have this set, and it would turn the app into plain Node.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  if (!hasDisplay(env)) return { opened: false, reason: say('desktop:notOpened.noDisplay') };
  let launch = appCommand(env);
  // A bridge that asks for a detached app is waiting, so it gets a windowless host instead of a download.
  if (!launch && !options.detached && !env.ELECTRON_OVERRIDE_DIST_PATH) {
    warn(say('install:downloading', { version: PINNED_VERSION }).message);
    try {
      await (await import('./download-runtime')).downloadRuntime(env);
    } catch (error) {
      return { opened: false, reason: say('install:noDownload', { reason: messageOf(error) }) };
    }
    launch = appCommand(env);
  }
  if (!launch) return { opened: false, reason: say('desktop:notOpened.noRuntime') };

  const output = options.detached ? 'ignore' : 'inherit';
  const app = spawn(launch.command, [...launch.args, ...appArguments(options)], {
    env: { ...env, ...launch.env },
    detached: options.detached,
    stdio: ['ignore', output, output, 'ipc'],
  });
  if (options.detached) return outcomeOf(app, true);

  // The app quits when its channel closes. Unlike a signal, that is also a clean quit on Windows.
  const interrupt = new AbortController();
  const quit = (): void => {
    interrupt.abort();
    if (app.connected) app.disconnect();
  };
  for (const signal of SIGNALS) process.on(signal, quit);
  const outcome = await outcomeOf(app, false);
  for (const signal of SIGNALS) process.off(signal, quit);
  // Someone who interrupts the start does not want a windowless host instead.
  return interrupt.signal.aborted && !outcome.opened ? { opened: true, exitCode: 0 } : outcome;
}

function appCommand(env: NodeJS.ProcessEnv): Launch | undefined {
  const installation = findInstallation();
  switch (installation.kind) {
    case 'packaged':
      return { command: process.execPath, args: [], env: {} };
    // The app needs a mount of its own, because this one goes when this process does.
    case 'appimage':
      return { command: installation.image, args: ['--desktop'], env: {} };
    case 'node': {
      const { folder, node } = installation;
      const runtime = findRuntime(env);
      return (
        runtime && { command: runtime.executable, args: [folder], env: node ? { [NODE_VARIABLE]: node } : {} }
      );
    }
  }
}

function appArguments({ hidden, demo, config, port, detached }: OpenOptions): string[] {
  return [
    hidden && '--hidden',
    demo && '--demo',
    config !== undefined && `--config=${resolve(config)}`,
    port !== undefined && `--port=${port}`,
    !detached && '--attached',
    // Chromium refuses to start as root with its sandbox on.
    process.getuid?.() === 0 && '--no-sandbox',
  ].filter((argument) => argument !== false);
}

/** The app sends one message once it has a screen. An exit before that means that it cannot run here. */
function outcomeOf(app: ChildProcess, detached: boolean): Promise<OpenResult> {
  return new Promise((settle) => {
    let opened = false;
    const failed = (reason: string): void =>
      settle({ opened: false, reason: say('desktop:notOpened.failed', { reason }) });
    app.once('error', (error) => failed(error.message));
    app.once('exit', (code, signal) => {
      if (opened) settle({ opened, exitCode: code ?? 1 });
      else failed(signal ?? `exit ${String(code)}`);
    });
    app.once('message', () => {
      opened = true;
      if (!detached) return;
      app.disconnect();
      app.unref();
      settle({ opened, exitCode: 0 });
    });
  });
}
