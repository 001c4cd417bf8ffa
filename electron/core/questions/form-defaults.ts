import { isObject } from '#shared/json';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import type { Answer } from '#core/protocol/codec';

/** A server counts on its defaults for the fields that an accepted form leaves out. `params` are its request's. */
export function withFormDefaults(params: Payload, answer: Answer): Answer {
  if (answer.result?.value.action !== 'accept') return answer;
  const content = answer.result.member('content') ?? EMPTY_PAYLOAD;
  const fields = params.member('requestedSchema')?.member('properties')?.value ?? {};
  const defaults = Object.entries(fields).flatMap(([name, field]): [string, unknown][] =>
    isObject(field) && 'default' in field && !Object.hasOwn(content.value, name)
      ? [[name, field.default]]
      : [],
  );
  if (defaults.length === 0) return answer;
  return { result: answer.result.with({ content: content.with(Object.fromEntries(defaults)) }) };
}
