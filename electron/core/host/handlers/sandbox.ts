import { rulesOf } from '#shared/config';
import type { Handlers } from '#shared/contract/declare';
import type { sandboxMethods } from '#shared/contract/sandbox';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { mapRules } from '#shared/sandbox';
import { allowHosts, setRules } from '#core/sandbox/edits';
import { proposeRules } from '#core/sandbox/propose';
import type { Host } from '../host';
import { bypassOf } from '../state/sandbox-view';
import { editingOf } from '../editing';

export function sandboxHandlers(host: Host): Handlers<typeof sandboxMethods> {
  const { fleet, services, scrubber } = host;
  return {
    async 'sandbox.draft'({ name }) {
      const { version, config: inFile } = await editingOf(host).forms.read(name);
      const server = fleet.get(name);
      const { written, config } = server.entry;
      if (config.transport !== 'stdio') throw new TalariaError('invalid', say('sandbox:notLocal', { name }));
      const others = rulesOf(written) ?? proposeRules(config, services);
      const isPlain = (rule: string): boolean => scrubber.scrubKnown(rule) === rule;
      return {
        version,
        rules: (inFile && rulesOf(inFile)) ?? mapRules(others, (list) => list.filter(isPlain)),
        bypassed: bypassOf(server, host),
        unavailable: await services.sandbox.availability(),
      };
    },
    async 'sandbox.save'({ name, rules, base }) {
      const operations = [setRules(name, rules, services)];
      return editingOf(host).forms.submit({ base, operations, secrets: [] });
    },
    async 'sandbox.allow'({ name: id, hosts }) {
      const { files, forms } = editingOf(host);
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
    'sandbox.dismiss': ({ name, rule }) => fleet.get(name).hosts.dismiss(rule),
  };
}
