import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { parseMessages } from '../rpc/messages';
import { discard, readErrorText } from './bodies';
import type { HttpClient } from './http-client';

export const POST_HEADERS = {
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
};

/** The specification has 404 for a session that is gone. Servers also use the others, each in words of its own. */
const SUSPECT_STATUSES = [400, 401, 404, 410, 422];
/** Harmless, and unlike `ping` known to every server that has tools. */
const PROBE = '{"jsonrpc":"2.0","id":"session-check","method":"tools/list"}';

interface Refusal {
  response: Response;
  body: string;
  /** The id of the call that was refused. */
  id?: number;
}

function errorIn(body: string): { id: unknown; code: unknown } | undefined {
  const [message] = parseMessages(body);
  return message?.kind === 'answer' ? { id: message.id, code: message.answer?.error?.value.code } : undefined;
}

/** The session of a legacy server. A new one replaces it, so a request can tell whether its own is still current. */
export class RemoteSession {
  private version: string | undefined;

  constructor(readonly id: string | null = null) {}

  get headers(): Record<string, string> {
    return {
      ...(this.id && { 'mcp-session-id': this.id }),
      ...(this.version && { 'mcp-protocol-version': this.version }),
    };
  }

  agreeOn({ result }: Answer): void {
    const version = result?.value.protocolVersion;
    if (typeof version === 'string') this.version = version;
  }

  /**
   * A refusal may be of the session or of the request, which the server may then have run. It is of the session if a
   * harmless request is refused in the same way.
   */
  async isExpiredBy(
    { response, body, id }: Refusal,
    client: HttpClient,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { status, headers } = response;
    if (this.id === null || !SUSPECT_STATUSES.includes(status) || headers.has('www-authenticate'))
      return false;
    const error = errorIn(body);
    if (error?.code === CODE.methodNotFound) return false;
    const answersCall = id !== undefined && error?.id === id;
    if (status === 404 && !answersCall) return true;

    const request = { headers: { ...POST_HEADERS, ...this.headers }, body: PROBE, signal };
    const probed = await client.send({ ...request, method: 'POST' }, 0);
    if (probed.status === status) return errorIn(await readErrorText(probed))?.code === error?.code;
    await discard(probed);
    return false;
  }
}
