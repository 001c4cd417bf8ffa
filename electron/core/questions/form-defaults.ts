import { isObject } from '#shared/json';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { memberSpans } from '#core/base/spans';
import type { Answer } from '#core/protocol/codec';

/**
 * A server counts on its defaults for the fields that an agent's answer leaves out. `params` are its request's.
 * The window's form starts from the defaults, so what it leaves out, the user took out.
 */
export function withFormDefaults(params: Payload, answer: Answer): Answer {
  if (answer.result?.value.action !== 'accept') return answer;
  const content = answer.result.member('content') ?? EMPTY_PAYLOAD;
  const fields = params.member('requestedSchema')?.member('properties') ?? EMPTY_PAYLOAD;
  // Put together as text, so that a long integer keeps its digits.
  const defaults = [...memberSpans(fields.text)].flatMap(([name, { start, end }]) => {
    const isLeftOut = isObject(fields.value[name]) && !Object.hasOwn(content.value, name);
    const initial = isLeftOut ? Payload.parse(fields.text.slice(start, end)).source('default') : undefined;
    return initial === undefined ? [] : [`${JSON.stringify(name)}:${initial}`];
  });
  if (defaults.length === 0) return answer;
  const given = Object.keys(content.value).length > 0 ? [content.text.trim().slice(1, -1)] : [];
  return { result: answer.result.with({ content: Payload.parse(`{${[...given, ...defaults].join()}}`) }) };
}
