import type { Handlers } from '#shared/contract/declare';
import type { fixMethods } from '#shared/contract/fixes';
import { TalariaError } from '#shared/errors';
import type { Allowance } from '#shared/fixes';
import { say } from '#shared/message';
import { isAvoidable, type Advisory, type ServerState } from '#shared/server';
import { Proposals } from '#core/fixes/proposals';
import type { Host } from '../host';
import { allowanceFor } from '#core/malware/allowances';
import { packagesOf } from '#core/packages/command-line';
import type { ServerDefinition } from '#core/servers/definition';
import { tryConnection } from '#core/servers/trial';
import { editingOf } from '../editing';

function avoidableAdvisory({ name, malware }: ServerDefinition, id: string): Advisory {
  const blocking = malware?.result === 'malware' ? malware.advisories : [];
  const advisory = blocking.find((found) => found.id === id && isAvoidable(found));
  if (advisory) return advisory;
  throw new TalariaError('invalid', say('mending:notAvoidable', { server: name, advisory: id }));
}

const concerns = ({ entry: { config } }: ServerDefinition, { ecosystem, name }: Allowance): boolean =>
  config.transport === 'stdio' &&
  packagesOf(config.command, config.args).some(
    (found) => found.ecosystem === ecosystem && found.name === name && found.version === null,
  );

export function fixHandlers(host: Host): Handlers<typeof fixMethods> {
  const { fleet, malware, allowances, scrubber } = host;

  function proposals(): Proposals {
    // A sign-in belongs to one URL, so a guess goes without it.
    const services = { ...host.serverServices, credentials: (): undefined => undefined };
    return new Proposals({
      forms: editingOf(host).forms,
      malware,
      scrubber,
      tryEntry: (name, entry, signal) => tryConnection(services, name, entry, () => undefined, signal),
    });
  }

  /** A server that is off or idle is checked when it next starts. */
  function checkAgain(allowance: Allowance, ...states: ServerState[]): void {
    for (const server of fleet.all) {
      const isAffected = server.instances.some(({ supervisor }) => states.includes(supervisor.status.state));
      if (isAffected && concerns(server, allowance)) server.restart();
    }
  }

  return {
    'fixes.findEndpoint': ({ name }, { report, signal }) =>
      proposals().endpoint(fleet.get(name), report, signal),
    'fixes.redirectTarget': ({ name }) => proposals().redirectTarget(fleet.get(name)),
    'fixes.pinnedArgs'({ name, advisory, version }, { signal }) {
      const server = fleet.get(name);
      const subject = avoidableAdvisory(server, advisory).package;
      return proposals().pinnedArgs(server, subject, version, signal);
    },
    'malware.allowances': async ({ name }) =>
      (await allowances.list()).filter((allowance) => concerns(fleet.get(name), allowance)),
    async 'malware.allow'({ name, advisory }) {
      const allowance = allowanceFor(avoidableAdvisory(fleet.get(name), advisory));
      await allowances.set(allowance, true);
      checkAgain(allowance, 'blocked');
      return allowance;
    },
    async 'malware.revoke'(allowance) {
      await allowances.set(allowance, false);
      checkAgain(allowance, 'connecting', 'connected', 'reconnecting', 'blocked');
    },
  };
}
