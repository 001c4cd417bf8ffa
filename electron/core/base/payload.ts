import { isObject, type JsonObject } from '#shared/json';
import { memberSpans } from './spans';

/**
 * A JSON object together with its source text. Talaria reads `value` and forwards `text`,
 * so long integers and unknown fields arrive exactly as they were sent.
 */
export class Payload {
  private constructor(
    readonly text: string,
    readonly value: JsonObject,
  ) {}

  static of(value: JsonObject): Payload {
    return new Payload(JSON.stringify(value), value);
  }

  /** An object whose one member lists `items`, each with its own text. */
  static listing(key: string, items: Payload[]): Payload {
    const text = `{${JSON.stringify(key)}:[${items.map((item) => item.text).join()}]}`;
    return new Payload(text, { [key]: items.map((item) => item.value) });
  }

  /** Throws a `SyntaxError` unless `text` is one JSON object. */
  static parse(text: string): Payload {
    const value: unknown = JSON.parse(text);
    if (!isObject(value)) throw new SyntaxError('Expected a JSON object');
    return new Payload(text, value);
  }

  /** The source text of one member, whatever its type. */
  source(key: string): string | undefined {
    const span = memberSpans(this.text).get(key);
    return span && this.text.slice(span.start, span.end);
  }

  /** One member, if it is an object. */
  member(key: string): Payload | undefined {
    const value = this.value[key];
    if (!isObject(value) || !Object.hasOwn(this.value, key)) return undefined;
    return new Payload(this.source(key) ?? JSON.stringify(value), value);
  }

  /** A copy with some members replaced, added or (for `undefined`) removed. The others keep their text. */
  with(changes: JsonObject): Payload {
    const members: string[] = [];
    const values: [string, unknown][] = [];
    for (const [key, { start, end }] of memberSpans(this.text)) {
      if (Object.hasOwn(changes, key)) continue;
      members.push(`${JSON.stringify(key)}:${this.text.slice(start, end)}`);
      values.push([key, this.value[key]]);
    }
    for (const [key, change] of Object.entries(changes)) {
      if (change === undefined) continue;
      members.push(
        `${JSON.stringify(key)}:${change instanceof Payload ? change.text : JSON.stringify(change)}`,
      );
      values.push([key, change instanceof Payload ? change.value : change]);
    }
    return new Payload(`{${members.join(',')}}`, Object.fromEntries(values));
  }
}

export const EMPTY_PAYLOAD = Payload.of({});
