import { spawn, type ChildProcess } from 'node:child_process';
import { join, resolve } from 'node:path';
import { say, type Message } from '#shared/message';
import { findRuntime, hasDisplay } from './find-runtime.mjs';

export interface OpenOptions {
  hidden: boolean;
  demo: boolean;
  config?: string;
  port?: number;
  /** Return as soon as the app is open, and leave it running. */
  detached?: boolean;
}

export type OpenResult = { opened: true; exitCode: number } | { opened: false; reason: Message };

const PACKAGE_FOLDER = join(import.meta.dirname, '../..');
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs the desktop app until it quits. Unless it is detached, the app ends with this process, however that ends. */
export async function openApp(options: OpenOptions): Promise<OpenResult> {
  // A terminal inside an Electron editor may have this set, and it would turn the app into plain Node.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  if (!hasDisplay(env)) return { opened: false, reason: say('desktop:notOpened.noDisplay') };
  const runtime = findRuntime(env);
  if (!runtime) return { opened: false, reason: say('desktop:notOpened.noRuntime') };

  const output = options.detached ? 'ignore' : 'inherit';
  const app = spawn(runtime.executable, appArguments(options), {
    env,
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

function appArguments({ hidden, demo, config, port, detached }: OpenOptions): string[] {
  return [
    PACKAGE_FOLDER,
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
