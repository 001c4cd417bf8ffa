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
    let text = '';
    const value: JsonObject = {};
    const add = (key: string, source: string, member: unknown): void => {
      text += `${text && ','}${JSON.stringify(key)}:${source}`;
      // Assigning to `__proto__` would set the prototype. `Object.fromEntries` is too slow for every call.
      if (key !== '__proto__') value[key] = member;
      else
        Object.defineProperty(value, key, {
          value: member,
          enumerable: true,
          writable: true,
          configurable: true,
        });
    };
    memberSpans(this.text).forEach(({ start, end }, key) => {
      if (!Object.hasOwn(changes, key)) add(key, this.text.slice(start, end), this.value[key]);
    });
    for (const key of Object.keys(changes)) {
      const change = changes[key];
      if (change instanceof Payload) add(key, change.text, change.value);
      else if (change !== undefined) add(key, JSON.stringify(change), change);
    }
    return new Payload(`{${text}}`, value);
  }
}

export const EMPTY_PAYLOAD = Payload.of({});
