import { isDeepStrictEqual } from 'node:util';
import { toolsetSwitch } from '#core/catalog/toolsets';
import { writtenIn } from '#core/config/loaded-config';
import type { ConnectParts } from '#core/apps/connect/parts';
import { ConnectionRecords } from '#core/apps/connect/records';

interface FollowedHost extends Pick<ConnectParts, 'config' | 'services'> {
  apps: () => Promise<{ updateEntries: (app: 'hermes') => Promise<void> }>;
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
    const { entries, toolsets } = this.host.config.current;
    const wired = record?.moved.map(([entry, server]) => `${server} ${record.off.includes(entry)}`) ?? [];
    const servers = [...entries.keys()];
    const isOn = toolsetSwitch(toolsets, servers);
    const wanted = servers.map(
      (server) => `${server} ${writtenIn({ entries }, server)?.enabled === false || !isOn(server)}`,
    );
    // Most changes add, remove and switch no server, and are not worth loading Connect for.
    if (isDeepStrictEqual(new Set(wired), new Set(wanted))) return;
    await (await this.host.apps()).updateEntries('hermes');
  }
}
