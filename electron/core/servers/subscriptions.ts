import type { Cancel } from '#core/base/clock';
import type { Connection } from '#core/connections/connection';

/** An update may name a part of the resource that is watched. */
export const covers = (watched: string, uri: string): boolean =>
  uri === watched || uri.startsWith(watched.endsWith('/') ? watched : `${watched}/`);

/** The resources that anyone watches on one instance. They outlive its connections. */
export class Subscriptions {
  private readonly watchers = new Map<string, number>();
  private current: { connection: Connection; signal: AbortSignal } | undefined;

  /** `onWanted` is called when there is a first watcher, who needs the server to be running. */
  constructor(private readonly onWanted: () => void) {}

  get isEmpty(): boolean {
    return this.watchers.size === 0;
  }

  connected(connection: Connection, signal: AbortSignal): void {
    this.current = { connection, signal };
    if (!this.isEmpty) this.sync().catch(() => undefined);
  }

  /** Resolves, once the server has agreed, with the way to end this one subscription. */
  async add(uri: string): Promise<Cancel> {
    this.onWanted();
    let isWatching = true;
    const remove = (): void => {
      if (!isWatching) return;
      isWatching = false;
      if (this.count(uri, -1) === 0) this.sync().catch(() => undefined);
    };
    try {
      if (this.count(uri, 1) === 1) await this.sync();
    } catch (error) {
      remove();
      throw error;
    }
    return remove;
  }

  private count(uri: string, change: number): number {
    const count = (this.watchers.get(uri) ?? 0) + change;
    if (count > 0) this.watchers.set(uri, count);
    else this.watchers.delete(uri);
    return count;
  }

  private async sync(): Promise<void> {
    if (!this.current || this.current.signal.aborted) return;
    await this.current.connection.watchResources([...this.watchers.keys()], this.current.signal);
  }
}
