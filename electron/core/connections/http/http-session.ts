import type { Answer } from '../connection';
import { METHOD_NOT_FOUND } from '../rpc/messages';

const UNKNOWN_SESSION =
  /(no valid|invalid|missing|unknown) session id|session (not found|expired)|server not initialized/i;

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

  /** The specification says 404. Servers built from the SDK's examples say 400, and name the session. */
  isExpiredBy({ status }: Response, body: string): boolean {
    if (this.id === null) return false;
    return status === 404
      ? !body.includes(String(METHOD_NOT_FOUND))
      : status === 400 && UNKNOWN_SESSION.test(body);
  }
}
