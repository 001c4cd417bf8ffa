import { app } from 'electron';
import { messageOf } from '#shared/errors';

/**
 * Makes every way out (Quit, a signal, the end of the `talaria` command) wait for `stop`.
 * Only Quit asks `mayQuit` first: nobody may be there to answer for the others.
 */
export function stopBeforeQuitting(
  stop: () => Promise<void>,
  mayQuit: () => Promise<boolean>,
  { attached }: { attached: boolean },
): void {
  let phase: 'running' | 'stopping' | 'stopped' = 'running';
  const end = (): void => {
    if (phase !== 'running') return;
    phase = 'stopping';
    void stop()
      .catch((error: unknown) => console.error(messageOf(error)))
      .then(() => {
        phase = 'stopped';
        // Electron ignores a quit that is asked for while it still handles this one.
        setImmediate(() => app.quit());
      });
  };
  app.on('before-quit', (event) => {
    if (phase === 'stopped') return;
    event.preventDefault();
    if (phase === 'running') void mayQuit().then((may) => may && end());
  });

  // With no listener, Electron quits when the window closes.
  app.on('window-all-closed', () => undefined);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, end);
  // The channel closes however the command ends, even by SIGKILL.
  if (attached) process.once('disconnect', end);
  if (attached && !process.connected) end();
}
