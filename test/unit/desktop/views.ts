import { failure } from '#shared/failure';
import { host } from '#shared/locales/en/host';

export const someFailure = failure(Object.keys(host.failures)[0]);

/** A server as the host's snapshot describes it, with only what the tray and notifications read. */
export function server(name: string, state = 'connected', breaker = 'closed') {
  const cause = {
    failed: { failure: someFailure },
    blocked: { failure: someFailure },
    'needs-auth': { failure: someFailure },
    reconnecting: { retry: { after: someFailure } },
  }[state];
  return {
    name,
    project: null,
    instances: [],
    status: { state, ...cause },
    breaker: { state: breaker, failures: 3 },
    lifespan: { lazy: state === 'idle' },
    tools: { exposed: 2, stored: state === 'idle' },
  };
}

export function snapshot(servers, slices = {}) {
  return { servers, slices: { config: { parses: true }, gateway: { state: 'off' }, ...slices } };
}
