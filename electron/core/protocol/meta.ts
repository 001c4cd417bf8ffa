import { isObject, type JsonObject } from '#shared/json';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';

const PREFIX = 'io.modelcontextprotocol/';

/** The `_meta` keys of the stateless era. */
export const META = {
  version: `${PREFIX}protocolVersion`,
  clientInfo: `${PREFIX}clientInfo`,
  capabilities: `${PREFIX}clientCapabilities`,
  serverInfo: `${PREFIX}serverInfo`,
  subscription: `${PREFIX}subscriptionId`,
} as const;

/** What a stateless request says about its sender, in place of a handshake. */
export interface Envelope {
  version: string;
  clientInfo: JsonObject;
  capabilities: JsonObject;
}

/** The text of `params` with the connection's own `_meta` members, and with none that a caller left there. */
export function stamp(params: Payload, envelope?: Envelope, progressToken?: number): string {
  const hasMeta = '_meta' in params.value;
  if (!hasMeta && !envelope && progressToken === undefined) return params.text;
  const own = (): JsonObject => ({
    progressToken,
    [META.version]: envelope?.version,
    [META.clientInfo]: envelope?.clientInfo,
    [META.capabilities]: envelope?.capabilities,
  });
  if (hasMeta) return params.with({ _meta: (params.member('_meta') ?? EMPTY_PAYLOAD).with(own()) }).text;
  // Appending spares the usual call a scan of its arguments.
  const members = params.text.slice(0, params.text.lastIndexOf('}'));
  const meta = JSON.stringify(envelope ? own() : { progressToken });
  return `${members}${members.trimEnd().endsWith('{') ? '' : ','}"_meta":${meta}}`;
}

export function metaOf({ value }: Payload): JsonObject {
  return isObject(value._meta) ? value._meta : {};
}

export function withoutMeta(params: Payload, key: string): Payload {
  const rest = params.member('_meta')?.with({ [key]: undefined });
  return params.with({ _meta: rest && Object.keys(rest.value).length > 0 ? rest : undefined });
}
