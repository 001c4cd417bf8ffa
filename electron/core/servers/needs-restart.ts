import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig } from '#shared/config';

export function connectionSettings(config: ServerConfig): unknown[] {
  const endpoint =
    config.transport === 'stdio'
      ? [config.command, config.args, config.env, config.cwd]
      : [
          config.url,
          config.headers,
          config.sse_fallback,
          config.ssl_verify,
          config.client_cert,
          config.client_key,
          config.auth,
          config.oauth,
        ];
  // The last two are announced as capabilities in the handshake.
  return [
    config.transport,
    ...endpoint,
    config.protocol,
    config.sampling.enabled,
    config.elicitation.enabled,
  ];
}

/** Whether an edit changed the connection itself. A filter or a limit applies to the running one. */
export function needsRestart(before: ServerConfig, after: ServerConfig): boolean {
  return !isDeepStrictEqual(connectionSettings(before), connectionSettings(after));
}
