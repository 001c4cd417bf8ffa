import { arch, platform, release } from 'node:os';
import { join, sep } from 'node:path';
import { versions } from 'node:process';
import { ACTIVITY_KINDS } from '#shared/activity';
import type { ConfigReport } from '#shared/config';
import { inertJson } from '#shared/inert';
import type { Snapshot } from '#shared/state';
import { Payload } from '#core/base/payload';
import { mapStrings } from '#core/secrets/scrub-strings';
import { Scrubber } from '#core/secrets/scrubber';
import { recordOf } from './export';
import type { History } from './history';

const BUNDLE_VERSION = 1;
// For each kind, so that a flood of one does not hide the others.
const EVENTS_PER_KIND = 300;

export interface BundleSources {
  now: number;
  userHome: string;
  snapshot: Snapshot;
  config: ConfigReport;
  /** The values that are masked in `config`. A server may have printed them. */
  withheld: string[];
  history: History;
  scrubber: Scrubber;
}

/** What someone needs to help with a problem, as JSON text. It holds no call's arguments or result. */
export async function supportBundle(sources: BundleSources, signal: AbortSignal): Promise<string> {
  const { now, userHome, snapshot, config, withheld, history, scrubber } = sources;
  const pages = await Promise.all(
    ACTIVITY_KINDS.map((kind) =>
      history.page({ kinds: [kind], order: 'newest', limit: EVENTS_PER_KIND }, signal),
    ),
  );
  const events = pages.flatMap((page) => page.events).sort((a, b) => a.id - b.id);
  const { host, settings, gateway, catalog, config: file } = snapshot.slices;
  const bundle = Payload.of({
    version: BUNDLE_VERSION,
    created: new Date(now).toISOString(),
    versions: {
      talaria: host.version,
      node: versions.node,
      electron: versions.electron,
      system: `${platform()} ${release()} ${arch()}`,
    },
    host: { ...host, gateway, catalog, settings },
    config: { ...file, ...config },
    servers: snapshot.servers,
    history: { ...history.view, ...(await history.summary()) },
    events: events.map(recordOf),
  });
  const doubtful = new Scrubber();
  // A plain word may also be a server's name, or one of the bundle's own.
  doubtful.setSecrets(
    'withheld',
    withheld.filter((value) => /[^A-Za-z]|.{16}/.test(value)),
  );
  const text = mapStrings(bundle, (value) =>
    scrubber.scrub(doubtful.scrubKnown(value)).replaceAll(join(userHome, sep), `~${sep}`),
  );
  return `${inertJson(JSON.parse(text), 2)}\n`;
}
