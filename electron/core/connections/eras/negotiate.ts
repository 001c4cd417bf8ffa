import type { Clock } from '#core/base/clock';
import { EMPTY_PAYLOAD } from '#core/base/payload';
import type { ConnectOptions } from '../connection';
import { asksToWait, hasCause } from '../failures';
import type { Peer } from '../rpc/peer';
import { within } from '#core/base/waiting';
import type { Greeting } from './greeting';
import { initialize } from './legacy';
import { discover, envelopeFor } from './stateless';

// How long the probe has to itself. On a pipe the order of messages decides the era, so waiting gains nothing.
const PIPE_HEAD_START_MS = 250;
const HTTP_HEAD_START_MS = 5000;
const REFUSAL_MS = 1000;

/** Whether the server answered, only not as the era that was tried would. */
const isRefusal = (error: unknown): boolean =>
  !asksToWait(error) &&
  hasCause(error, 'protocol', 'http-error', 'endpoint-not-found', 'web-page', 'connection-lost');

function unlessRefused(greeting: Promise<Greeting>): Promise<Greeting | null> {
  return greeting.catch((error: unknown) => {
    if (isRefusal(error)) return null;
    throw error;
  });
}

/** Falls back on the other era, and reports the first one's failure if that is no better. */
async function orElse(
  first: Promise<Greeting>,
  second: () => Promise<Greeting | null | undefined>,
): Promise<Greeting> {
  return (await unlessRefused(first)) ?? (await second()) ?? first;
}

/** Some servers let anyone initialize and list, and answer 401 or 403 to every method that is not on that list. */
async function discoverUnlessBarred(
  peer: Peer,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<Greeting | null> {
  return unlessRefused(discover(peer, options, signal)).catch((error: unknown) => {
    // With credentials, asking again would only repeat the recovery that has just failed.
    if (options.credentials || !hasCause(error, 'unauthorized', 'forbidden')) throw error;
    return null;
  });
}

/**
 * Asks `server/discover`, and `initialize` as well if that takes a while: the server may be
 * slow to start or may ignore what it does not know, and neither should cost a second start.
 */
async function probe(
  peer: Peer,
  options: ConnectOptions,
  clock: Clock,
  signal: AbortSignal,
): Promise<Greeting> {
  const isPipe = peer.channel.view.transport === 'stdio';
  const discovered = discoverUnlessBarred(peer, options, signal);
  const early = await within(clock, isPipe ? PIPE_HEAD_START_MS : HTTP_HEAD_START_MS, discovered);
  if (early !== undefined) return early ?? initialize(peer, options);

  // A server of both eras settles on the stateless one at its first ordinary request, and then refuses `initialize`.
  if (isPipe) peer.request('ping', EMPTY_PAYLOAD, { signal }, envelopeFor(options)).catch(() => undefined);
  const initialized = initialize(peer, options, signal);
  // One that accepts `initialize` all the same is in the legacy era from then on, whatever it said before.
  const afterDiscovery = discovered.then(async (greeting) =>
    greeting ? ((await within(clock, REFUSAL_MS, unlessRefused(initialized))) ?? greeting) : initialized,
  );
  return Promise.race([orElse(initialized, () => discovered), afterDiscovery]);
}

export const needsProbe = ({ config, learned }: ConnectOptions): boolean =>
  config.protocol === 'auto' && learned.era !== 'legacy';

/** Finds the era that the server speaks, and greets it in that era. */
export async function negotiate(peer: Peer, options: ConnectOptions, clock: Clock): Promise<Greeting> {
  if (options.config.protocol === 'legacy') return initialize(peer, options);
  if (options.config.protocol === 'stateless') return discover(peer, options);

  const leftovers = new AbortController();
  const { signal } = leftovers;
  try {
    // Nearly every server that still uses SSE is a legacy one, and some of them end the stream on the probe.
    if (needsProbe(options) && peer.channel.view.transport !== 'sse')
      return await probe(peer, options, clock, signal);
    // What was learned may be out of date: servers get upgraded.
    return await orElse(initialize(peer, options), () =>
      within(clock, HTTP_HEAD_START_MS, discover(peer, options, signal)).catch(() => null),
    );
  } finally {
    leftovers.abort();
  }
}
