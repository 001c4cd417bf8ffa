import { isList, isObject } from '#shared/json';
import type { Payload } from '#core/base/payload';
import { stringEnd } from '#core/base/spans';

const NOT_BASE64 = /[^A-Za-z0-9+/=\r\n]/;

/**
 * The payload's text with `change` applied to each string, member names included, except binary content.
 * `key` is the name that the string stands under, or empty. Everything unchanged keeps its bytes.
 */
export function mapStrings(payload: Payload, change: (value: string, key: string) => string): string {
  const { text } = payload;
  const binary = binaryContent(payload);
  const parts: string[] = [];
  let copied = 0;
  let previous = { value: '', end: 0 };
  for (let start = text.indexOf('"'); start !== -1; start = text.indexOf('"', previous.end)) {
    const end = stringEnd(text, start);
    const value = String(JSON.parse(text.slice(start, end)));
    const key = text.slice(previous.end, start).trim() === ':' ? previous.value : '';
    previous = { value, end };
    if ((key === 'data' || key === 'blob') && binary.has(value)) continue;
    const changed = change(value, key);
    if (changed === value) continue;
    parts.push(text.slice(copied, start), JSON.stringify(changed));
    copied = end;
  }
  return parts.join('') + text.slice(copied);
}

/** The base64 of every image, audio clip and resource blob, at any depth. */
function binaryContent(payload: Payload): Set<string> {
  const found = new Set<string>();
  const pending: unknown[] = [payload.value];
  while (pending.length > 0) {
    const value = pending.pop();
    if (isList(value)) for (const item of value) pending.push(item);
    if (!isObject(value)) continue;
    const data = value.type === 'image' || value.type === 'audio' ? value.data : value.uri && value.blob;
    if (typeof data === 'string' && !NOT_BASE64.test(data)) found.add(data);
    for (const member of Object.values(value)) pending.push(member);
  }
  return found;
}
