import { app } from 'electron';
import { messageOf } from '#shared/errors';

/** Makes every way out (Quit, a signal, the end of the `talaria` command) wait for `stop`. */
export function stopBeforeQuitting(stop: () => Promise<void>, { attached }: { attached: boolean }): void {
  let phase: 'running' | 'stopping' | 'stopped' = 'running';
  app.on('before-quit', (event) => {
    if (phase === 'stopped') return;
    event.preventDefault();
    if (phase === 'stopping') return;
    phase = 'stopping';
    void stop()
      .catch((error: unknown) => console.error(messageOf(error)))
      .then(() => {
        phase = 'stopped';
        // Electron ignores a quit that is asked for while it still handles this one.
        setImmediate(quit);
      });
  });

  // With no listener, Electron quits when the window closes.
  app.on('window-all-closed', () => undefined);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, quit);
  // The channel closes however the command ends, even by SIGKILL.
  if (attached) process.once('disconnect', quit);
  if (attached && !process.connected) quit();
}

function quit(): void {
  app.quit();
}
