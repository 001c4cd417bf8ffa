import type { approvalMethods } from '#shared/contract/approvals';
import type { Handlers } from '#shared/contract/declare';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Host } from '../host';

export function approvalHandlers({ fleet, approvals }: Host): Handlers<typeof approvalMethods> {
  return {
    'approvals.held': ({ name }) => fleet.get(name).held,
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
    'approvals.decide': ({ id, decision }) => approvals.decide(id, decision),
    'approvals.askAgain'({ name, tool }) {
      const { listing } = fleet.get(name);
      listing.pins.askAgain(tool);
      listing.changed();
    },
  };
}
