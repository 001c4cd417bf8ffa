import { isDeepStrictEqual } from 'node:util';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { VersionView } from '#shared/updates';
import { follow } from '#core/updates/follow';
import { packagedOf, type Packaged } from '#core/updates/packaged';
import { sourceOf } from '#core/updates/sources';
import { UpdateRecords } from '#core/updates/update-records';
import { Updater } from '#core/updates/updater';
import { VersionChecks } from '#core/updates/version-checks';
import type { Host } from './host';
import { editingOf } from './editing';

const TELL_AFTER_MS = 50;
/** Servers that are starting come first. */
const CHECK_AFTER_MS = 5000;

/** Versions and updates, joined to a host. */
export class UpdateParts {
  readonly checks: VersionChecks;
  readonly updater: Updater;
  private readonly records: UpdateRecords;

  constructor(private readonly host: Host) {
    const { clock, home } = host.services;
    const records = (this.records = new UpdateRecords(home));
    this.checks = new VersionChecks({
      clock,
      scrubber: host.scrubber,
      records,
      sourceOf: (packaged) => sourceOf(host.services, packaged),
    });
    this.updater = new Updater({
      services: host.serverServices,
      checks: this.checks,
      records,
      forms: editingOf(host).forms,
      reread: (id) => host.reload().then(() => this.get(id)),
    });
  }

  get all(): Packaged[] {
    return this.host.fleet.all.flatMap((server) => packagedOf(server, this.host.packages) ?? []);
  }

  get(id: string, project: string | null = null): Packaged {
    const server = this.host.fleet.get(id, project);
    const packaged = packagedOf(server, this.host.packages);
    if (packaged) return packaged;
    throw new TalariaError('invalid', say('updating:noPackage', { server: server.name }));
  }

  /** Reports the views whenever they differ, and makes the checks that are due, until `signal` aborts. */
  async watch(report: (views: VersionView[]) => void, signal: AbortSignal): Promise<void> {
    const { fleet, settings, startUp, services } = this.host;
    const { clock, env } = services;
    let last: VersionView[] | undefined;
    const tell = (): void => {
      const views = this.checks.views(this.all);
      if (!isDeepStrictEqual(views, last)) report((last = views));
    };
    const check = async (): Promise<void> => {
      if (!settings.current.checkForUpdates || env.TALARIA_UPDATE_CHECK === 'off' || !startUp.isSettled)
        return;
      await this.checks.check(
        this.checks.due(this.all.filter(({ server }) => server.policy.enabled)),
        signal,
      );
    };
    const shown = [fleet.reconciled, fleet.serverChanged, this.records.changed];
    const checked = [fleet.reconciled, startUp.settled, settings.changed];
    await Promise.all([
      follow({ clock, signal, changes: shown, delayMs: TELL_AFTER_MS }, tell),
      follow({ clock, signal, changes: checked, delayMs: CHECK_AFTER_MS }, check),
    ]);
  }
}
