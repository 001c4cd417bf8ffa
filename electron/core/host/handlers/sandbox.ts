import type { Handlers } from '#shared/contract/declare';
import type { sandboxMethods } from '#shared/contract/sandbox';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { allowHosts } from '#core/sandbox/allow';
import { proposeRules } from '#core/sandbox/propose';
import type { Host } from '../host';
import { bypassOf } from '../state/sandbox-view';

export function sandboxHandlers(host: Host): Handlers<typeof sandboxMethods> {
  const { fleet, services, scrubber } = host;
  return {
    async 'sandbox.propose'({ name }) {
      const server = fleet.get(name);
      const { config } = server.entry;
      if (config.transport !== 'stdio') throw new TalariaError('invalid', say('sandbox:notLocal', { name }));
      const { network, read, write } = proposeRules(config, services);
      const plain = (rules: string[]): string[] => rules.filter((rule) => scrubber.scrubKnown(rule) === rule);
      return {
        rules: { network: plain(network), read: plain(read), write: plain(write) },
        bypassed: bypassOf(server, host),
        unavailable: await services.sandbox.availability(),
      };
    },
    async 'sandbox.allow'({ name: id, hosts }) {
      const { files, forms } = await host.editing();
      const { parts, name } = await files.ofServer(id);
      // Each click builds on the rules that the one before it left, or that a hand edit did.
      return parts.inTurn(async () => {
        const { version: base, written: entry } = await forms.read(id);
        await parts.config.reload();
        const { written } = fleet.get(id).entry;
        const operations = allowHosts({ name, entry, written }, hosts, host.serverServices.ownPorts());
        return parts.writer.apply({ base, operations });
      });
    },
    'sandbox.dismiss': ({ name }) => fleet.get(name).hosts.dismiss(),
  };
}
