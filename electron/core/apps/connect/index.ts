import { join } from 'node:path';
import { withLock } from '#core/storage/lock';
import type { ConnectionChange } from '#shared/connect';
import type { AppId } from '#shared/import';
import { APPS, type App } from '../apps';
import { connect } from './connect';
import { disconnect } from './disconnect';
import type { ConnectParts } from './parts';

export { appViews } from './app-views';

function appOf(id: AppId): App {
  const app = APPS.find((known) => known.id === id);
  if (!app) throw new Error(`The table of apps lacks ${id}.`);
  return app;
}

/** Apps share servers and one file of records, so one changes at a time, in whichever process. */
function alone(parts: ConnectParts, work: () => Promise<ConnectionChange>): Promise<ConnectionChange> {
  return withLock(join(parts.services.home, 'connections.json'), parts.services.clock, async () => {
    // Another process may have connected Hermes while this one waited.
    await parts.relocate();
    return work();
  });
}

export const connectApp = (
  request: { app: AppId; move: boolean; dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> => alone(parts, () => connect(appOf(request.app), request, parts));

export const disconnectApp = (
  request: { app: AppId; dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> => alone(parts, () => disconnect(appOf(request.app), request, parts));
