// What a server's scope means for its instances. `project` is that of the file which defines it, if any.
import type { CallerSession } from '#core/calls/call';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Place } from './placement';

/** A project's path, or a session. */
export type InstanceKey = string | CallerSession;

/** Whether the primary instance runs uncalled. `shared: false` alone keeps one for the commands and the window. */
export function isLasting({ config, needsProject }: ServerEntry, project: string | null): boolean {
  if (project !== null) return false;
  return config.scope === 'machine' || (config.scope === 'session' && config.scope_inferred && !needsProject);
}

/** Whether it can be listed before any session comes. A project's own server waits until someone works there. */
export function runsAlone(entry: ServerEntry, project: string | null): boolean {
  const { config, needsProject, unset } = entry;
  const needsSession =
    config.scope === 'session' && (unset.length > 0 || (config.transport === 'stdio' && config.inherit_env));
  return isLasting(entry, project) || !(needsProject || needsSession || project !== null);
}

/** Which instance serves a session. `null` stands for the primary instance. */
export function keyOf(
  entry: ServerEntry,
  project: string | null,
  session: CallerSession,
): InstanceKey | null {
  const { scope } = entry.config;
  if (scope === 'machine') return null;
  if (scope === 'project') return session.project === project ? null : session.project;
  return isLasting(entry, project) && !session.agent ? null : session;
}

export function placeOf({ config }: ServerEntry, session: CallerSession): Place {
  return { project: session.project, session: config.scope === 'session' ? session : null };
}
