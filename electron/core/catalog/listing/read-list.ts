import { isDeepStrictEqual } from 'node:util';
import { failure, FailureError } from '#shared/failure';
import { isList, isObject, type JsonObject } from '#shared/json';
import { LIMITS } from '#shared/limits';
import { say, type Message } from '#shared/message';
import type { Connection } from '#core/connections/connection';
import { METHOD_NOT_FOUND } from '#core/connections/rpc/messages';
import { Payload } from '#core/base/payload';
import { MAX_NESTING, type Flaw, type Reader } from './definitions';
import { withLongIntegers } from './long-integers';
import { clip, notesAbout } from './notes';

export interface ListKind<Definition> {
  method: string;
  /** The member of the result that holds the items. */
  member: string;
  /** The field that tells one item from another. */
  identity: string;
  read: Reader<Definition>;
  /** Servers often announce the capability and leave this method out. */
  isOptional?: boolean;
  maxItems?: number;
}

export interface ListReading<Definition> {
  items: Definition[];
  notes: Message[];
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

async function fetchPage(
  connection: Requester,
  { method, member, isOptional }: ListKind<unknown>,
  cursor: unknown,
  signal: AbortSignal,
): Promise<{ items: unknown[]; nextCursor?: unknown }> {
  const { result, error } = await connection.request(method, Payload.of({ cursor }), { signal });
  if (error) {
    // The protocol allows an empty cursor, but some servers mean "no more" by it.
    if (cursor === '' || (isOptional && error.value.code === METHOD_NOT_FOUND)) return { items: [] };
    const { message } = error.value;
    throw new ListRefusal(method, clip(typeof message === 'string' ? message : error.text, 1000));
  }
  // Go writes an empty list as `null`.
  const items = result.value[member] === null ? [] : result.value[member];
  if (!isList(items)) throw new ListRefusal(method, say('catalog:list.missing', { member }));
  const { nextCursor } = result.value;
  return { items: member === 'tools' ? withLongIntegers(items, result) : items, nextCursor };
}

/** Keeps what is usable of a list. Of two items with one identity the later wins. */
class Sieve<Definition extends JsonObject> {
  private readonly kept = new Map<unknown, Definition>();
  private readonly blemishes = new Map<string, Blemish>();
  private seen = 0;
  private skipped = 0;

  constructor(private readonly list: ListKind<Definition>) {}

  add(raw: unknown): void {
    const { identity, read, maxItems = Infinity } = this.list;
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
    if (this.kept.size + this.skipped > maxItems)
      throw new FailureError(failure('too-many-tools', { limit: maxItems }));
  }

  finish(lastNotes: Message[] = []): ListReading<Definition> {
    const { method, identity } = this.list;
    const notes = notesAbout([...this.blemishes.values()], ({ kind, item, fields = '' }) =>
      say(`catalog:item.${kind}`, { method, item, identity, fields, limit: MAX_NESTING }),
    );
    return { items: [...this.kept.values()], notes: [...notes, ...lastNotes] };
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
  for (let cursor: unknown; cursors.size < LIMITS.pagesPerList; cursors.add(cursor)) {
    const page = await fetchPage(connection, kind, cursor, signal);
    for (const item of page.items) sieve.add(item);
    cursor = page.nextCursor;
    if (typeof cursor !== 'string' && typeof cursor !== 'number') return sieve.finish();
    if (cursors.has(cursor))
      return sieve.finish(cursors.has('') ? [] : [say('catalog:list.looping', { method: kind.method })]);
  }
  throw new FailureError(failure('too-many-pages', { limit: LIMITS.pagesPerList }));
}
