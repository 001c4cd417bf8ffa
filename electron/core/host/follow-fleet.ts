import { failureOf } from '#shared/server';
import type { Fleet } from '#core/servers/fleet';
import type { ServerDefinition } from '#core/servers/definition';
import { usesOAuth, type Auth } from '#core/auth/auth';

const awaitsSignIn = ({ instances }: ServerDefinition): boolean =>
  instances.some(({ status }) => failureOf(status)?.cause === 'sign-in-needed');

/** Keeps connections and sign-ins in step. Call what it returns at the start, and after each change of the config or the settings. */
export function followFleet(auth: Auth, fleet: Fleet): () => void {
  let { storeId } = auth;

  fleet.serverChanged.on((name) => {
    const server = fleet.find(name);
    const config = server?.entry.config;
    if (server && config && usesOAuth(config) && awaitsSignIn(server))
      auth.offer(name, config, () => awaitsSignIn(server));
  });

  auth.accessChanged.on((name) => {
    const server = fleet.find(name);
    if (!server) return;
    const isSignedIn = Boolean(auth.view(name, server.entry.config)?.grant);
    const isBusy = server.instances.some(({ queue }) => queue.atServer.length > 0);
    // Calls that are running are worth more than a fresh session, and the next one takes the new token anyway.
    if (isSignedIn && isBusy && server.status.state === 'connected') return;
    server.resetBreakers();
    server.start();
  });

  return () => {
    auth.keepOnly(fleet.all.map(({ id, entry }) => [id, entry.config]));
    if (storeId === auth.storeId) return;
    storeId = auth.storeId;
    for (const server of fleet.all) if (usesOAuth(server.entry.config)) server.start();
  };
}
