import { isDeepStrictEqual } from 'node:util';
import { failure, FailureError, type Failure } from '#shared/failure';
import { isList, isObject, type JsonObject } from '#shared/json';
import { LIMITS } from '#shared/limits';
import { say, type Message } from '#shared/message';
import type { Connection } from '#core/connections/connection';
import { weightOf } from '#core/connections/rpc/weight';
import { Payload } from '#core/base/payload';
import { CODE } from '#core/protocol/codes';
import { MAX_NESTING, type Flaw, type Reader } from './definitions';
import { withLongIntegers } from './long-integers';
import { clip, notesAbout } from './notes';

/** Both are summed over the pages. */
interface ListLimits {
  items: number;
  bytes: number;
  tooMany: () => Failure;
}

export const TOOL_LIMITS: ListLimits = {
  items: LIMITS.toolsPerServer,
  bytes: LIMITS.toolListBytes,
  tooMany: () => failure('too-many-tools', { limit: LIMITS.toolsPerServer }),
};

export const OTHER_LIMITS: ListLimits = {
  items: LIMITS.itemsPerList,
  bytes: LIMITS.listBytes,
  tooMany: () => ({
    ...failure('list-too-large'),
    summary: say('failures:list-too-large.items', { limit: LIMITS.itemsPerList }),
  }),
};

export interface ListKind<Definition> {
  method: string;
  /** The member of the result that holds the items. */
  member: string;
  /** The field that tells one item from another. */
  identity: string;
  read: Reader<Definition>;
  /** Servers often announce the capability and leave this method out. */
  isOptional?: boolean;
  limits: ListLimits;
}

export interface ListReading<Definition> {
  items: Definition[];
  notes: Message[];
  /** How long the server says that the list stays true. */
  ttlMs?: number;
}

type Requester = Pick<Connection, 'request'>;

interface Blemish {
  kind: Flaw | 'duplicate' | 'dropped';
  item: string;
  fields?: string;
}

/** The server answered, but not with a list. */
export class ListRefusal extends FailureError {
  constructor(
    method: string,
    readonly reason: string | Message,
  ) {
    super(failure('protocol', { reason: say('catalog:list.failed', { method, reason }) }));
  }
}

/** The list runs past a limit. */
export class ListOverflow extends FailureError {}

async function fetchPage(
  connection: Requester,
  { method, member, isOptional, limits }: ListKind<unknown>,
  { cursor, weight }: { cursor: unknown; weight: number },
  signal: AbortSignal,
): Promise<{ items: unknown[]; nextCursor?: unknown; ttlMs?: unknown; weight: number }> {
  const { result, error } = await connection.request(method, Payload.of({ cursor }), { signal });
  if (error) {
    // The protocol allows an empty cursor, but some servers mean "no more" by it.
    if (cursor === '' || (isOptional && error.value.code === CODE.methodNotFound))
      return { items: [], weight };
    const { message } = error.value;
    throw new ListRefusal(method, clip(typeof message === 'string' ? message : error.text, 1000));
  }
  const total = weight + weightOf(result.text);
  if (total > limits.bytes)
    throw new ListOverflow(failure('list-too-large', { megabytes: limits.bytes / 2 ** 20 }));
  // Go writes an empty list as `null`.
  const items = result.value[member] === null ? [] : result.value[member];
  if (!isList(items)) throw new ListRefusal(method, say('catalog:list.missing', { member }));
  const { nextCursor, ttlMs } = result.value;
  return {
    items: member === 'tools' ? withLongIntegers(items, result) : items,
    nextCursor,
    ttlMs,
    weight: total,
  };
}

/** Keeps what is usable of a list. Of two items with one identity the later wins. */
class Sieve<Definition extends JsonObject> {
  private readonly kept = new Map<unknown, Definition>();
  private readonly blemishes = new Map<string, Blemish>();
  private seen = 0;
  private skipped = 0;
  private ttlMs: number | undefined;

  constructor(private readonly list: ListKind<Definition>) {}

  add(raw: unknown): void {
    const { identity, read, limits } = this.list;
    const id = isObject(raw) ? raw[identity] : undefined;
    this.seen++;
    const item = typeof id === 'string' && id ? clip(id) : `#${this.seen}`;
    const reading = read(raw);
    if ('flaw' in reading) {
      this.skipped++;
      this.blemishes.set(item, { kind: reading.flaw, item });
    } else {
      const { definition, dropped } = reading;
      const earlier = this.kept.get(id);
      const fields = [...new Set(dropped)].join(', ');
      if (fields) this.blemishes.set(item, { kind: 'dropped', item, fields });
      if (earlier && !isDeepStrictEqual(earlier, definition))
        this.blemishes.set(item, { kind: 'duplicate', item });
      this.kept.set(id, definition);
    }
    if (this.kept.size + this.skipped > limits.items) throw new ListOverflow(limits.tooMany());
  }

  lastsAtMost(ms: unknown): void {
    if (typeof ms === 'number') this.ttlMs = Math.min(this.ttlMs ?? Infinity, Math.max(ms, 0));
  }

  finish(lastNotes: Message[] = []): ListReading<Definition> {
    const { method, identity } = this.list;
    const notes = notesAbout([...this.blemishes.values()], ({ kind, item, fields = '' }) =>
      say(`catalog:item.${kind}`, { method, item, identity, fields, limit: MAX_NESTING }),
    );
    return { items: [...this.kept.values()], notes: [...notes, ...lastNotes], ttlMs: this.ttlMs };
  }
}

/** Reads one list to its last page. Rejects with a `FailureError`, or with the signal's reason. */
export async function readList<Definition extends JsonObject>(
  connection: Requester,
  kind: ListKind<Definition>,
  signal: AbortSignal,
): Promise<ListReading<Definition>> {
  const sieve = new Sieve(kind);
  const cursors = new Set<unknown>();
  let weight = 0;
  for (let cursor: unknown; cursors.size < LIMITS.pagesPerList; cursors.add(cursor)) {
    const page = await fetchPage(connection, kind, { cursor, weight }, signal);
    weight = page.weight;
    sieve.lastsAtMost(page.ttlMs);
    for (const item of page.items) sieve.add(item);
    cursor = page.nextCursor;
    if (typeof cursor !== 'string' && typeof cursor !== 'number') return sieve.finish();
    if (cursors.has(cursor))
      return sieve.finish(cursors.has('') ? [] : [say('catalog:list.looping', { method: kind.method })]);
  }
  throw new ListOverflow(failure('too-many-pages', { limit: LIMITS.pagesPerList }));
}
