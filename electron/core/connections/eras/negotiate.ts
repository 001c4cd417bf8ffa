import type { Clock } from '../../clock';
import { EMPTY_PAYLOAD } from '../../json/payload';
import type { ConnectOptions } from '../connection';
import { hasCause } from '../failures';
import type { Peer } from '../rpc/peer';
import { within } from '../waiting';
import type { Greeting } from './greeting';
import { initialize } from './legacy';
import { discover, envelopeFor } from './stateless';

// How long the probe has to itself. On a pipe the order of messages decides the era, so waiting gains nothing.
const HEAD_START_MS = { stdio: 250, sse: 1000, http: 5000 };
const REFUSAL_MS = 1000;

/** Whether the server answered, only not as the era that was tried would. */
const isRefusal = (error: unknown): boolean =>
  hasCause(error, 'protocol', 'http-error', 'endpoint-not-found', 'web-page', 'connection-lost');

function unlessRefused(greeting: Promise<Greeting>): Promise<Greeting | null> {
  return greeting.catch((error: unknown) => {
    if (isRefusal(error)) return null;
    throw error;
  });
}

/** Falls back on the other era, and reports the first one's failure if that is no better. */
async function orElse(first: Promise<Greeting>, second: () => Promise<Greeting | null>): Promise<Greeting> {
  return (await unlessRefused(first)) ?? (await second()) ?? first;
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
  const { transport } = peer.channel.view;
  const discovered = unlessRefused(discover(peer, options, signal));
  const early = await within(clock, HEAD_START_MS[transport], discovered);
  if (early !== undefined) return early ?? initialize(peer, options);

  // A server of both eras settles on the stateless one at its first ordinary request, and then refuses `initialize`.
  if (transport !== 'http')
    peer.request('ping', EMPTY_PAYLOAD, { signal }, envelopeFor(options)).catch(() => undefined);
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
  // What was learned may be out of date: servers get upgraded.
  if (!needsProbe(options))
    return orElse(initialize(peer, options), () =>
      within(clock, HEAD_START_MS.http, discover(peer, options)).then(
        (greeting) => greeting ?? null,
        () => null,
      ),
    );

  const probing = new AbortController();
  try {
    return await probe(peer, options, clock, probing.signal);
  } finally {
    probing.abort();
  }
}
