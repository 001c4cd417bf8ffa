import { KEPT_PAYLOAD_LENGTH, type Payloads } from '#shared/history';
import { isList, isObject } from '#shared/json';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { scrubPayload, type Scrubber } from '#core/secrets/scrubber';
import type { Answer } from '#core/protocol/codec';

/** What a call sent, and what its caller got. Neither is scrubbed yet. */
export interface CallPayloads {
  params: Payload;
  answer: Answer;
}

const CUT = '…';
const DEEPEST = 32;
const VALUE_COST = 8;
// Half a secret is not recognised, so a text is scrubbed this far past the place where it is cut.
const LOOK_AHEAD = 4096;

/** The start of a large object, with `…` wherever something was left out. */
function shorten(scrubber: Scrubber, { value: whole }: Payload): Payload {
  let room = KEPT_PAYLOAD_LENGTH;

  function cutText(text: string): string {
    const fits = Math.max(0, room);
    room -= text.length;
    if (text.length <= fits) return text;
    const scrubbed = scrubber.scrub(text.slice(0, fits + LOOK_AHEAD));
    const isWhole = text.length <= fits + LOOK_AHEAD;
    return scrubbed.slice(0, isWhole ? fits : -LOOK_AHEAD) + CUT;
  }

  function cutEach<Item>(items: Item[], cutOne: (item: Item) => Item, mark: Item): Item[] {
    const kept: Item[] = [];
    for (const item of items) {
      if (room <= 0) return [...kept, mark];
      kept.push(cutOne(item));
    }
    return kept;
  }

  function cut(value: unknown, depth: number): unknown {
    room -= VALUE_COST;
    if (typeof value === 'string') return cutText(value);
    if (depth > DEEPEST) return CUT;
    if (isList(value)) return cutEach(value, (item) => cut(item, depth + 1), CUT);
    if (!isObject(value)) return value;
    return Object.fromEntries(
      cutEach<[string, unknown]>(
        Object.entries(value),
        ([key, member]) => [cutText(key), cut(member, depth + 1)],
        [CUT, CUT],
      ),
    );
  }

  return Payload.parse(JSON.stringify(cut(whole, 0)));
}

export function keptPayloads(scrubber: Scrubber, { params, answer }: CallPayloads): Payloads {
  const keep = (payload: Payload): string =>
    scrubPayload(scrubber, payload.text.length > KEPT_PAYLOAD_LENGTH ? shorten(scrubber, payload) : payload)
      .text;
  // A request with no `arguments`, such as `resources/read`, is described by its other parameters.
  const sent = params.member('arguments') ?? ('uri' in params.value ? params : EMPTY_PAYLOAD);
  return { arguments: keep(sent), result: keep(answer.result ?? answer.error) };
}
