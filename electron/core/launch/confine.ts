import { dirname, join } from 'node:path';
import type { ConfigLocation, LocalEndpoint, ServerConfig } from '#shared/config';
import { failure } from '#shared/failure';
import type { SandboxRules } from '#shared/sandbox';
import { onAbort } from '#core/base/signal';
import { envPathOf } from '#core/config/env-file';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Launcher, ServerProcess, Start, Surroundings } from '#core/connections/launcher';
import type { Confined, Confinement, OwnPackage, Sandbox } from '#core/connections/sandbox';
import type { NetworkGate } from '#core/sandbox/network-gate';

export interface ConfineServices {
  launcher: Launcher;
  sandbox: Sandbox;
  configLocation: () => ConfigLocation;
  /** Where the gateway listens. */
  ownPorts: () => number[];
}

export interface ConfineRequest {
  /** The server's id. */
  server: string;
  entry: Pick<ServerEntry, 'ruleLines'>;
  /** Before it was placed. One approval of a command serves every project. */
  defined: ServerConfig;
  surroundings: Surroundings;
  /** Says where it may connect, if it has a sandbox. */
  gate: NetworkGate;
}

/** The config, any that it took over, and the variables and tokens beside each. */
function secretsAround({ path, takenFrom }: ConfigLocation): string[] {
  const configs = takenFrom === undefined ? [path] : [path, takenFrom];
  return configs.flatMap((config) => [config, envPathOf(config), join(dirname(config), 'mcp-tokens')]);
}

const pathsIn = (rules: SandboxRules | null): string[] => (rules ? [...rules.read, ...rules.write] : []);

/** The process, for as long as its sandbox holds. */
function within({ outdated, release }: Confined, child: ServerProcess): ServerProcess {
  // A stop would leave it a second in which to write what the sandbox no longer keeps from it.
  const stopListening = onAbort(outdated, child.kill);
  const stop = (): Promise<void> => child.stop().then(release);
  const exited = child.exited.then((exit) => {
    stopListening();
    void stop();
    return outdated.aborted
      ? { ...exit, failure: failure('sandbox-outdated', { path: String(outdated.reason) }) }
      : exit;
  });
  return { ...child, exited, stop };
}

/** How an entry's programs are spawned: each in a sandbox of its own, if the entry has rules. */
export function spawnerFor(
  { launcher, sandbox, configLocation, ownPorts }: ConfineServices,
  { sandbox: rules }: LocalEndpoint,
  { server, entry, defined, surroundings, gate }: ConfineRequest,
  own: OwnPackage | null,
): (start: Start) => Promise<ServerProcess> {
  if (!rules) return launcher.spawn;
  const written = pathsIn(defined.transport === 'stdio' ? defined.sandbox : null);
  const confinement: Confinement = {
    // An install script has no business with the user's files.
    rules: own?.installing ? { ...rules, read: [], write: [] } : rules,
    project: own?.installing ? null : surroundings.project,
    server,
    package: own,
    hidden: secretsAround(configLocation()),
    closedPorts: ownPorts,
    mayConnect: gate.mayConnect,
    narrowed: gate.narrowed,
    lineOf: (path) => entry.ruleLines?.get(written[pathsIn(rules).indexOf(path)] ?? ''),
  };
  return async (start) => {
    const confined = await sandbox.confine(start, confinement);
    try {
      const variables = Object.keys(start.env).sort();
      return within(confined, { ...(await launcher.spawn(confined.start)), variables });
    } catch (error) {
      confined.release();
      throw error;
    }
  };
}
