import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig } from '#shared/config';
import type { approvalMethods } from '#shared/contract/approvals';
import type { Handlers } from '#shared/contract/declare';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { failureOf } from '#shared/server';
import { scanTool } from '#core/catalog/scan/scan';
import { redact } from '#core/config/report';
import { describeRisks } from '#core/malware/command-holds';
import { risksOf } from '#core/malware/risky-scripts';
import type { Host } from '../host';

/** The command with its variables and folder. Its secrets are masked, unless that would hide why it is held. */
function linesOf(written: ServerConfig): string[] {
  const masked = redact(written);
  if (written.transport !== 'stdio' || masked.transport !== 'stdio') return [];
  const { command, args, env, cwd } = isDeepStrictEqual(risksOf(masked), risksOf(written)) ? masked : written;
  const words = [command, ...args].map((word) => (/^$|\s/.test(word) ? JSON.stringify(word) : word));
  return [
    words.join(' '),
    ...Object.entries(env).map((pair) => pair.join('=')),
    ...(cwd ? [`cwd: ${cwd}`] : []),
  ];
}

export function approvalHandlers({
  fleet,
  approvals,
  serverServices,
}: Host): Handlers<typeof approvalMethods> {
  const { commandHolds } = serverServices;
  return {
    'approvals.held': ({ name }) =>
      fleet.get(name).held.map((tool) => ({ ...tool, findings: scanTool(tool.after) })),
    async 'approvals.release'({ name, pins }) {
      const { listing, held } = fleet.get(name);
      const wanted = new Set(pins);
      const approved = held.filter(({ pin }) => wanted.has(pin));
      for (const { after } of approved) listing.pins.approve(after);
      listing.changed();
      await listing.saved();
      if (approved.length < wanted.size)
        throw new TalariaError('conflict', say('errors:changedAgain', { server: name }));
    },
    async 'approvals.heldCommand'({ name }) {
      const { written, config } = fleet.get(name).entry;
      const hold = await commandHolds.holdOn(config);
      return hold && { pin: hold.pin, risks: describeRisks(hold), lines: linesOf(written) };
    },
    async 'approvals.releaseCommand'({ name, pin }) {
      const { config } = fleet.get(name).entry;
      const hold = await commandHolds.holdOn(config);
      if (hold && hold.pin !== pin)
        throw new TalariaError('conflict', say('errors:commandChanged', { server: name }));
      await commandHolds.approve(config);
      // Another entry may have the same command.
      for (const server of fleet.all) {
        const isHeld = server.instances.some(({ status }) => failureOf(status)?.cause === 'risky-command');
        if (isHeld && !(await commandHolds.holdOn(server.entry.config))) server.restart();
      }
    },
    'approvals.arguments': ({ id, withSecrets }) => approvals.argumentsOf(id, withSecrets),
    'approvals.decide': ({ id, decision }) => approvals.decide(id, decision),
    'approvals.askAgain'({ name, tool }) {
      const { listing } = fleet.get(name);
      listing.pins.askAgain(tool);
      listing.changed();
    },
  };
}
