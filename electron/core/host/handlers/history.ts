import type { Handlers } from '#shared/contract/declare';
import type { desktopMethods } from '#shared/contract/desktop';
import type { historyMethods } from '#shared/contract/history';
import { reportForSharing } from '#core/config/report';
import type { ServerInstance } from '#core/servers/instance';
import { exportToFile } from '#core/activity/export-file';
import { supportBundle } from '#core/activity/support-bundle';
import type { Host } from '../host';

export function historyHandlers(
  host: Host,
  desktop: Handlers<typeof desktopMethods>,
): Handlers<typeof historyMethods> {
  const { history, scrubber, fleet, services } = host;
  return {
    'activity.list': async (query, { signal }) =>
      (await history.page({ ...query, order: 'newest' }, signal)).events.reverse(),
    'history.page': (query, { signal }) => history.page(query, signal),
    'history.summary': () => history.summary(),
    'history.chart': ({ server, range }, { signal }) => history.chart(server, range, signal),
    'history.usage': (_, { signal }) =>
      history.usage(() => fleet.all.map(({ id, policy }) => ({ id, isOn: policy.enabled })), signal),
    async 'history.export'({ filter, format }, context) {
      const { signal, report } = context;
      // The path comes from the system's dialog, so a window cannot name a file to overwrite.
      const file = { name: `talaria-activity.${format}`, text: '' };
      const path = await desktop['desktop.saveFile'](file, context);
      if (path === null) return null;
      return { path, count: await exportToFile(history, { path, filter, format, signal, report }) };
    },
    'history.clear': ({ undoable }) => history.clear(undoable),
    'history.undoClear': () => history.undoClear(),
    'support.bundle'(_, { signal }) {
      const { report: config, withheld } = reportForSharing(host.config.current);
      const state = { snapshot: host.feed.snapshot(), config, withheld };
      return supportBundle(
        { ...state, history, scrubber, now: services.clock.now(), userHome: services.userHome },
        signal,
      );
    },
    async 'servers.memory'() {
      const pidOf = ({ supervisor }: ServerInstance): number | null =>
        supervisor.connection?.view.pid ?? null;
      const servers = fleet.all;
      const memory = await services.memoryOfTrees(
        servers.flatMap(({ instances }) => instances.flatMap((each) => pidOf(each) ?? [])),
      );
      const sizes = servers.flatMap((server) => {
        const instances = server.instances
          .map((instance) => ({ id: instance.id, bytes: memory.get(pidOf(instance) ?? NaN) ?? 0 }))
          .filter(({ bytes }) => bytes > 0);
        const bytes = instances.reduce((sum, instance) => sum + instance.bytes, 0);
        return bytes > 0 ? [{ server: server.id, bytes, instances }] : [];
      });
      history.noteMemory(sizes);
      return sizes;
    },
  };
}
