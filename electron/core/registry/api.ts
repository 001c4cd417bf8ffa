import { z } from 'zod';
import { messageOf, TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say, type Message } from '#shared/message';
import { sleep, type Clock } from '#core/base/clock';
import type { Fetch } from '#core/base/network';
import { withTimeLimit } from '#core/base/waiting';
import { askedWait } from '#core/connections/http/retry-after';
import { readListing, type RegistryListing } from './listing';

/** The most that the official registry gives. */
const PAGE_SIZE = 100;
const DEADLINE_SECONDS = 20;
/** One bad answer among the hundreds of a first sync is ordinary. */
const RETRY_WAITS_MS = [250, 1000];
/** A longer `Retry-After` is not sat out, since somebody waits for the answer. */
const LONGEST_WAIT_MS = 10_000;

/** With these, the address is not at fault. */
const REFUSALS = new Map<number, 'wantsSignIn' | 'busy'>([
  [401, 'wantsSignIn'],
  [429, 'busy'],
]);

const pageSchema = z.object({
  // Go writes an empty list as null.
  servers: z.array(z.unknown()).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish() }).nullish(),
});

export interface Page {
  listings: RegistryListing[];
  skipped: number;
  nextCursor: string | null;
  /** By the registry's own clock, which is the one that `updated_since` is compared with. */
  servedAt: number;
}

/** The registry gave no usable answer. */
export class RegistryError extends TalariaError {
  constructor(
    message: Message,
    readonly facts: { status?: number; notBefore?: number } = {},
  ) {
    super('unavailable', message);
  }
}

export const askedToWait = (source: string, notBefore: number, now: number): RegistryError =>
  new RegistryError(say('registry:rateLimited', { source, seconds: Math.ceil((notBefore - now) / 1000) }), {
    notBefore,
  });

/** The two routes of the MCP Registry's API that Talaria reads. */
export class RegistryApi {
  constructor(
    readonly source: string,
    private readonly fetch: Fetch,
    private readonly clock: Clock,
  ) {}

  async page(since: number | null, cursor: string | null, signal: AbortSignal): Promise<Page> {
    const query = new URLSearchParams({ version: 'latest', limit: String(PAGE_SIZE) });
    if (since !== null) {
      query.set('updated_since', new Date(since).toISOString());
      query.set('include_deleted', 'true');
    }
    if (cursor !== null) query.set('cursor', cursor);
    const { body, response } = await this.get(`?${query.toString()}`, signal);
    const { data } = pageSchema.safeParse(body);
    if (!data) throw this.notARegistry();
    const read = (data.servers ?? []).map(readListing);
    const listings = read.filter((listing) => listing !== null);
    return {
      listings,
      skipped: read.length - listings.length,
      nextCursor: data.metadata?.nextCursor || null,
      servedAt: Date.parse(response.headers.get('date') ?? '') || this.clock.now(),
    };
  }

  /** `null` if the registry has no such server. */
  async latest(name: string, signal: AbortSignal): Promise<RegistryListing | null> {
    try {
      const { body } = await this.get(`/${encodeURIComponent(name)}/versions/latest`, signal);
      const listing = readListing(body);
      if (listing?.entry.name === name) return listing.isDeleted ? null : listing;
      throw new RegistryError(say('registry:malformed', { source: this.source, name }));
    } catch (error) {
      if (error instanceof RegistryError && error.facts.status === 404) return null;
      throw error;
    }
  }

  private async get(route: string, signal: AbortSignal): Promise<{ response: Response; body: unknown }> {
    const { source, clock } = this;
    for (let tries = 0; ; tries++) {
      const answer = await this.ask(route, signal);
      const { ok, status } = answer.response;
      if (ok) return answer;
      const asked = askedWait(answer.response, clock.now());
      const usual = status === 429 || status >= 500 ? RETRY_WAITS_MS[tries] : undefined;
      if (usual === undefined || (asked ?? 0) > LONGEST_WAIT_MS) {
        if (asked !== undefined) throw askedToWait(source, clock.now() + asked, clock.now());
        const refusal = REFUSALS.get(status) ?? 'refused';
        throw new RegistryError(say(`registry:${refusal}`, { source, status }), { status });
      }
      await sleep(clock, asked ?? usual, signal);
    }
  }

  private async ask(route: string, outer: AbortSignal): Promise<{ response: Response; body: unknown }> {
    const { source } = this;
    const slow = new RegistryError(say('registry:slow', { source, seconds: DEADLINE_SECONDS }));
    try {
      return await withTimeLimit(this.clock, DEADLINE_SECONDS, outer, slow, async (signal) => {
        const headers = { accept: 'application/json' };
        const response = await this.fetch(`${source}/v0.1/servers${route}`, { headers, signal });
        const body = await (response.ok ? this.jsonOf(response) : response.body?.cancel());
        return { response, body };
      });
    } catch (error) {
      outer.throwIfAborted();
      if (error instanceof RegistryError) throw error;
      if (error instanceof SyntaxError) throw this.notARegistry();
      throw new RegistryError(say('registry:unreachable', { source, reason: messageOf(error) }));
    }
  }

  private jsonOf({ body }: Response): Promise<unknown> {
    let bytes = 0;
    const limited = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, next) => {
        bytes += chunk.length;
        const megabytes = LIMITS.listBytes / 2 ** 20;
        if (bytes > LIMITS.listBytes)
          throw new RegistryError(say('registry:tooLarge', { source: this.source, megabytes }));
        next.enqueue(chunk);
      },
    });
    return new Response(body?.pipeThrough(limited)).json();
  }

  private notARegistry(): RegistryError {
    return new RegistryError(say('registry:notARegistry', { source: this.source }));
  }
}
