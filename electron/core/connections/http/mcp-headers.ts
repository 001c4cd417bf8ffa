import { Buffer } from 'node:buffer';
import { valueAt } from '#shared/json';
import type { Payload } from '#core/base/payload';
import { factsOf } from '#core/protocol/methods';
import { headerParameters } from '../header-parameters';
import type { OutgoingRequest } from '../rpc/channel';

function encode(value: string): string {
  const isPlain = /^[\t -~]+$/.test(value) && value === value.trim() && !/^=\?base64\?.*\?=$/.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

function argumentText(params: Payload, path: string[]): string | undefined {
  const keys = ['arguments', ...path];
  const value = valueAt(params.value, keys);
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'number') return undefined;
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value);
  const holder = keys.slice(0, -1).reduce<Payload | undefined>((at, key) => at?.member(key), params);
  return holder?.source(path.at(-1) ?? '');
}

/** A stateless request repeats parts of its body in headers, for the proxies that route it. */
export function statelessHeaders(
  {
    method,
    params,
    options,
  }: Pick<OutgoingRequest, 'method' | 'params'> & {
    options: Pick<OutgoingRequest['options'], 'inputSchema'>;
  },
  version: string,
): Record<string, string> {
  const headers: Record<string, string> = { 'mcp-protocol-version': version, 'mcp-method': encode(method) };
  const nameKey = factsOf(method).namedBy;
  const name = nameKey && params.value[nameKey];
  if (typeof name === 'string') headers['mcp-name'] = encode(name);
  if (method === 'tools/call' && options.inputSchema) {
    for (const { header, path } of headerParameters(options.inputSchema).parameters) {
      const text = argumentText(params, path);
      if (text !== undefined) headers[`mcp-param-${header}`] = encode(text);
    }
  }
  return headers;
}
