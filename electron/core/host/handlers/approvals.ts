import type { HeldTool } from '#shared/catalog';
import type { approvalMethods } from '#shared/contract/approvals';
import type { Handlers } from '#shared/contract/declare';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Host } from '../host';
import type { Listing } from '#core/servers/listing';

function heldBy({ pins, heldNames }: Listing): HeldTool[] {
  return pins.held.filter(({ after }) => heldNames.has(after.name));
}

export function approvalHandlers({ fleet, approvals }: Host): Handlers<typeof approvalMethods> {
  return {
    'approvals.held': ({ name }) => heldBy(fleet.get(name).listing),
    async 'approvals.release'({ name, pins }) {
      const { listing } = fleet.get(name);
      const wanted = new Set(pins);
      const approved = heldBy(listing).filter(({ pin }) => wanted.has(pin));
      for (const { after } of approved) listing.pins.release(after.name);
      listing.changed();
      await listing.saved();
      if (approved.length < wanted.size)
        throw new TalariaError('conflict', say('errors:changedAgain', { server: name }));
    },
    'approvals.decide': ({ id, decision }) => approvals.decide(id, decision),
    'approvals.askAgain'({ name, tool }) {
      const { listing } = fleet.get(name);
      listing.pins.allowed.delete(tool);
      listing.changed();
    },
  };
}
