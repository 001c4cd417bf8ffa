import type { Cancel, Clock } from '#core/base/clock';

// Silence may be a long download, so most of the attempt's time passes before the probe is blamed.
const SHARE_OF_TIMEOUT = 2 / 3;
const AFTER_COMPLAINT_MS = 2000;

interface StallWatch {
  onStderr: (line: string) => void;
  stop: Cancel;
}

/** Tells a server that `server/discover` has left hanging from one that is only slow to start. */
export function watchForStall(
  clock: Clock,
  connectTimeoutMs: number,
  server: { hasAnswered: () => boolean; onStall: () => void },
): StallWatch {
  const cancelDeadline = clock.after(connectTimeoutMs * SHARE_OF_TIMEOUT, server.onStall);
  let cancelComplaint: Cancel | undefined;
  let isStopped = false;
  return {
    onStderr(line) {
      // A server that names the probe has read it, so its silence is no slow start.
      if (isStopped || !line.includes('server/discover')) return;
      cancelComplaint ??= clock.after(AFTER_COMPLAINT_MS, () => {
        if (!server.hasAnswered()) server.onStall();
      });
    },
    stop() {
      isStopped = true;
      cancelDeadline();
      cancelComplaint?.();
    },
  };
}
