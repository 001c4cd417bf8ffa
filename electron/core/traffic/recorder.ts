import type { TrafficBatch } from '#shared/traffic';
import type { Cancel, Clock } from '#core/base/clock';
import type { Tapping } from '#core/connections/rpc/tap';
import type { Scrubber } from '#core/secrets/scrubber';
import { entryOf } from './entries';
import { Recording } from './recording';
import { ConnectionTap, type TappedInstance } from './tap';

/** Records the traffic of the servers that someone watches or has switched on. It is held in memory alone. */
export class TrafficRecorder {
  private readonly recordings = new Map<string, Recording>();

  constructor(private readonly services: { clock: Clock; scrubber: Scrubber }) {}

  /** For one attempt to connect. */
  tapping(server: string, source: TappedInstance): Tapping {
    let tap: ConnectionTap | undefined;
    return () => {
      const recording = this.recordings.get(server);
      if (tap?.recording !== recording)
        tap = recording && new ConnectionTap(this.services, recording, source);
      return tap;
    };
  }

  watch(server: string): Cancel {
    this.change(server, (recording) => recording.watchers++);
    return () => this.change(server, (recording) => recording.watchers--);
  }

  keep(server: string, isKept: boolean): void {
    this.change(server, (recording) => (recording.isKept = isKept));
  }

  /** A server that has left the config has no switch any more. */
  keepOnly(exists: (server: string) => boolean): void {
    for (const server of this.recordings.keys()) if (!exists(server)) this.keep(server, false);
  }

  clear(server: string): void {
    this.recordings.get(server)?.clear();
  }

  read(server: string, after: number): TrafficBatch {
    const recording = this.recordings.get(server) ?? new Recording();
    const { recorded, dropped, reached } = recording.after(after);
    const entries = recorded.map((each) => entryOf(each, this.services.scrubber.known));
    return { entries, dropped, reached, isKept: recording.isKept };
  }

  private change(server: string, apply: (recording: Recording) => void): void {
    const recording = this.recordings.get(server) ?? new Recording();
    apply(recording);
    if (recording.isKept || recording.watchers > 0) this.recordings.set(server, recording);
    // A quiet connection's tap still refers to it.
    else if (this.recordings.delete(server)) recording.clear();
  }
}
