import type { SessionView } from '#shared/agents';

/** One running agent, whose oldest session stands for it. */
export interface RunningApp extends SessionView {
  /** The servers that it reaches through entries of their own. */
  servers: string[];
}

/** An app with moved servers has a session for each. Sessions are grouped by process, so one with no known process stands alone. */
export function runningApps(sessions: SessionView[]): RunningApp[] {
  const apps = new Map<string, RunningApp>();
  for (const session of sessions) {
    const { id, agent, appPid, folder, server } = session;
    const key = JSON.stringify(appPid === null ? id : [agent, appPid, folder]);
    const app = apps.get(key) ?? { ...session, servers: [] };
    if (server !== null) app.servers.push(server);
    apps.set(key, app);
  }
  return [...apps.values()];
}
