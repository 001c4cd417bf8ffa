import type { Failure } from '#shared/failure';
import { say, type Message } from '#shared/message';
import { failureOf, type ServerStatus } from '#shared/server';
import { MENDED_BY_SIGNING_IN } from '#core/servers/retry-budget';
import { Unanswered } from '#core/calls/call';

const explain = ({ summary, nextStep }: Failure): Message[] => [summary, nextStep];

/** The answer of a server that nobody is trying to reach, and that no call can wake. */
export function refusalFor(server: string, status: ServerStatus): Unanswered | null {
  switch (status.state) {
    case 'disabled':
      return new Unanswered('refused', say('calls:disabled', { server }));
    case 'blocked':
      return new Unanswered('refused', say('calls:blocked', { server, reason: explain(status.failure) }));
    case 'needs-auth':
      return new Unanswered('refused', say('calls:needsAuth', { server, reason: explain(status.failure) }));
    default:
      return null;
  }
}

export function notConnected(server: string, status: ServerStatus): Unanswered {
  const cause = failureOf(status);
  const message = cause
    ? say('calls:notConnected', { server, reason: explain(cause) })
    : say('calls:stillConnecting', { server });
  return refusalFor(server, status) ?? new Unanswered('unreachable', message);
}

/** Failures that show the server is there, and so must not count against its breaker. */
const NOT_A_SILENCE = new Set<Failure['cause']>([
  ...MENDED_BY_SIGNING_IN,
  'auth-server-unreachable',
  'provider-error',
  'keychain-unavailable',
  'token-store',
  'forbidden',
  'message-too-large',
]);

export function callFailed(server: string, cause: Failure): Unanswered {
  // A server that names its own pause needs no breaker, whose cooldown could outlast it.
  const outcome = NOT_A_SILENCE.has(cause.cause) || cause.notBefore !== undefined ? 'refused' : 'unreachable';
  return new Unanswered(outcome, say('calls:failed', { server, reason: explain(cause) }));
}
