import type { Answer } from '../connection';
import { METHOD_NOT_FOUND, parseMessages } from '../rpc/messages';

const UNKNOWN_SESSION =
  /(no valid|invalid|missing|unknown|expired) session id|session (id )?(not found|expired)|server not initialized/i;

/** Some servers give any "not found" of their own the status 404. They have read the call, and may have run it. */
const answersCall = (body: string, id?: number): boolean =>
  !/session/i.test(body) && parseMessages(body).some((each) => each.kind === 'answer' && each.id === id);

/** The session of a legacy server. A new one replaces it, so a request can tell whether its own is still current. */
export class HttpSession {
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

  /** The specification says 404. Servers built from the SDK's examples say 400, Rust ones 401, and both name the session. */
  isExpiredBy({ status }: Response, body: string, callId?: number): boolean {
    if (this.id === null) return false;
    return status === 404
      ? !body.includes(String(METHOD_NOT_FOUND)) && !answersCall(body, callId)
      : (status === 400 || status === 401) && UNKNOWN_SESSION.test(body);
  }
}
