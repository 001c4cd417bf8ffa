import type { ConnectParts } from '#core/apps/connect/parts';
import { ConnectionRecords } from '#core/apps/connect/records';

interface FollowedHost extends Pick<ConnectParts, 'config' | 'services'> {
  connectParts: () => Promise<ConnectParts>;
}

/** Keeps a connected Hermes's entries in step with the servers of the config, as they were while the two shared a file. */
export class HermesFollower {
  private work: Promise<void> = Promise.resolve();

  constructor(private readonly host: FollowedHost) {}

  /** For whenever the config may have changed. After a failure Hermes shows as stale, and Connect says why. */
  follow(): void {
    if (this.host.config.current.location.takenFrom === undefined) return;
    this.work = this.work.then(() => this.catchUp()).catch(() => undefined);
  }

  settled(): Promise<void> {
    return this.work;
  }

  private async catchUp(): Promise<void> {
    const record = new ConnectionRecords(this.host.services.home).of('hermes');
    const known = new Set(record?.moved.map(([, server]) => server));
    const servers = [...this.host.config.current.entries.keys()];
    // Most changes add and remove no server, and are not worth loading the editors for.
    if (servers.length === known.size && servers.every((server) => known.has(server))) return;
    const { updateEntries } = await import('#core/apps/connect/index');
    await updateEntries('hermes', await this.host.connectParts());
  }
}
