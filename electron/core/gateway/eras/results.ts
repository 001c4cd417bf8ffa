// A result crosses between the eras with its own text, but for the few members that only one era has.
import { isList, isObject } from '#shared/json';
import { answerText, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { META, metaOf, withoutMeta } from '#core/protocol/meta';
import { factsOf } from '#core/protocol/methods';
import { prepend, type AgentRequest } from '../messages';

/** An answer as it is sent. */
export interface Response {
  text: string;
  /** For HTTP. */
  status: number;
}

const STATUS = new Map<unknown, number>([
  [CODE.methodNotFound, 404],
  [CODE.headerMismatch, 400],
  [CODE.missingCapability, 400],
  [CODE.unsupportedVersion, 400],
]);

export function toLegacy({ id }: AgentRequest, answer: Answer): Response {
  if (answer.result?.value.resultType !== 'complete') return { text: answerText(id, answer), status: 200 };
  let result = answer.result.with({ resultType: undefined, ttlMs: undefined, cacheScope: undefined });
  if (META.serverInfo in metaOf(result)) result = withoutMeta(result, META.serverInfo);

  // Until 2026 only an object could be structured content, and clients reject anything else.
  const { structuredContent, content } = result.value;
  if (structuredContent !== undefined && !isObject(structuredContent)) {
    const asText = [{ type: 'text', text: result.source('structuredContent') }];
    const hasContent = isList(content) && content.length > 0;
    result = result.with({ structuredContent: undefined, ...(!hasContent && { content: asText }) });
  }
  return { text: answerText(id, { result }), status: 200 };
}

export function toStateless({ id, method }: AgentRequest, { result, error }: Answer): Response {
  if (error) {
    const { code } = error.value;
    const renumbered = code === CODE.resourceNotFound ? error.with({ code: CODE.invalidParams }) : error;
    return { text: answerText(id, { error: renumbered }), status: STATUS.get(code) ?? 200 };
  }
  const { resultType, ttlMs, cacheScope } = result.value;
  const missing = resultType === undefined ? ['"resultType":"complete"'] : [];
  if (factsOf(method).isCacheable && resultType !== 'input_required') {
    if (ttlMs === undefined) missing.push('"ttlMs":0');
    if (cacheScope === undefined) missing.push('"cacheScope":"private"');
  }
  const text = missing.length > 0 ? prepend(missing.join(','), result) : result.text;
  return { text: `{"jsonrpc":"2.0","id":${id},"result":${text}}`, status: 200 };
}
