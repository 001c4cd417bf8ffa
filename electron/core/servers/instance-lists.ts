import { isDeepStrictEqual } from 'node:util';
import type { RefreshReason } from '#shared/activity';
import type { Offering } from '#shared/catalog';
import type { CallerSession } from '#core/calls/call';
import type { ServerInstance } from './instance';
import type { Lists } from './list-watch';
import type { Audience, Listing } from './listing';
import type { Place } from './placement';

const audienceOf = ({ project, session }: Place): Audience => ({ project, agent: session?.name ?? null });

/** What a server's project and session instances list: their own once they have run, and stored lists until then. */
export class InstanceLists {
  private readonly own = new WeakMap<ServerInstance, Offering>();
  /** A session keeps the stored list that it first saw, whatever its neighbours store later. */
  private firstSeen = new WeakMap<CallerSession, { project: string | null; offering: Offering | null }>();

  constructor(
    private readonly listing: Listing,
    private readonly onChange: () => void,
  ) {}

  of(instance: ServerInstance | undefined): Offering | null {
    return (instance && this.own.get(instance)) ?? null;
  }

  storedFor(place: Place): Offering | null {
    const { project, session } = place;
    let seen = session && this.firstSeen.get(session);
    if (seen?.project !== project) {
      seen = { project, offering: this.listing.variantFor(audienceOf(place)) };
      if (session) this.firstSeen.set(session, seen);
    }
    return seen.offering ?? this.listing.offering;
  }

  /** `mayAdopt` is off while the primary instance tells what the server usually lists. */
  take(instance: ServerInstance, { offering, notes }: Lists, reason: RefreshReason, mayAdopt: boolean): void {
    const { listing } = this;
    const { place } = instance;
    // A command with no host starts from nothing, and its project's lists would otherwise become everyone's.
    const wasUnlisted = !listing.offering;
    listing.restore();
    const wasCompleted = listing.presumeInstructions(offering);
    if (wasCompleted) this.forgetStored();
    const before = this.of(instance) ?? (listing.fitsEntry ? this.storedFor(place) : null);
    const isSame = before !== null && isDeepStrictEqual(before, offering);
    // The same object lets sessions with equal lists go on sharing one catalog.
    this.own.set(instance, isSame ? before : offering);
    if (before && !isSame) listing.noteChange(place.project, before, offering, reason);
    // What it announces later follows from one agent's calls, and says nothing of the next start.
    if (reason === 'reconnected') {
      listing.noteStart(audienceOf(place), offering, notes);
      if (mayAdopt) listing.adoptIfCommon(audienceOf(place), offering);
    }
    if (!isSame || wasUnlisted || wasCompleted) this.onChange();
  }

  /** The stored lists are no longer those that sessions first saw. */
  forgetStored(): void {
    this.firstSeen = new WeakMap();
  }
}
