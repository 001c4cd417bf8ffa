import { Buffer } from 'node:buffer';
import type { IncomingHttpHeaders } from 'node:http';
import { say } from '#shared/message';
import { statelessHeaders } from '#core/connections/http/mcp-headers';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { META, metaOf } from '#core/protocol/meta';
import { STATELESS_VERSION } from '#core/protocol/versions';
import { envelopeFault } from '../eras/stateless';
import { refusal, type AgentRequest } from '../messages';
import type { View } from '../view/view';

/** `undefined` for Base64 that is not well formed, which `Buffer` would read all the same. */
function decode(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  const encoded = /^=\?base64\?(.*)\?=$/.exec(value)?.[1];
  if (encoded === undefined) return value;
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded ? bytes.toString() : undefined;
}

const mismatch = (header: string): Answer =>
  refusal(CODE.headerMismatch, say('gateway:headerMismatch', { header }));

/** What is wrong with a stateless request over HTTP, whose headers must repeat parts of its body. */
export function statelessFault(
  request: AgentRequest,
  headers: IncomingHttpHeaders,
  view: View,
): Answer | undefined {
  const { method, params } = request;
  const version = metaOf(params)[META.version];
  if (typeof version === 'string' && version !== headers['mcp-protocol-version'])
    return mismatch('mcp-protocol-version');
  const fault = envelopeFault(request);
  if (fault) return fault;

  const { name } = params.value;
  const tool = method === 'tools/call' && typeof name === 'string' ? view.access.find(name) : undefined;
  const inputSchema = tool && !view.access.whyNot(tool) ? tool.definition.inputSchema : undefined;
  const expected = statelessHeaders({ method, params, options: { inputSchema } }, STATELESS_VERSION);
  const wrong = Object.keys(expected).find((header) => decode(headers[header]) !== decode(expected[header]));
  return wrong ? mismatch(wrong) : undefined;
}
