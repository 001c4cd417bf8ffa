import { setMaxListeners } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { openConnection } from '#core/connections/open';
import { Payload } from '#core/base/payload';
import { createNetwork } from '#node/network/network';
import { createLauncher } from '#node/processes/launcher';
import { systemClock } from '#node/host/system-clock';

export const NEVER = new AbortController().signal;
setMaxListeners(0, NEVER);

const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export const local = (...args) => ({
  transport: 'stdio',
  command: process.execPath,
  args,
  env: {},
  cwd: null,
});

/** An entry for one of the programs in test/fixtures, which take their options as JSON. */
export const program = (name, options = {}) => local(fixturePath(name), JSON.stringify(options));

export const remote = (url, rest = {}) => ({
  transport: 'http',
  sse_fallback: true,
  url: String(url),
  headers: {},
  ssl_verify: true,
  client_cert: null,
  client_key: null,
  identity_header: {},
  ...rest,
});

/** Starts one connection attempt, records all that it reports, and closes it when the test ends. */
export function attempt(entry, { clock = systemClock, env = {}, network, onRequest, ...options } = {}) {
  const closing = new AbortController();
  const launcher = createLauncher({ env: { PATH: process.env.PATH }, clock: systemClock });
  const seen = { notifications: [], logs: [], steps: [], processes: [], learned: options.learned ?? {} };
  const plan = {
    transport: 'stdio',
    async launch() {
      const child = await launcher.spawn(await launcher.locate(entry));
      seen.processes.push(child);
      return child;
    },
  };
  const opening = openConnection(
    { clock, network: network ?? createNetwork(env) },
    {
      config: { protocol: 'auto', connect_timeout: 60, timeout: 120, ...entry },
      endpoint: entry.transport === 'stdio' ? plan : entry,
      clientVersion: '1.2.3',
      capabilities: {},
      learned: seen.learned,
      listener: {
        onNotification: (method, params) => seen.notifications.push({ method, params: params.value }),
        onRequest: onRequest ?? (async () => ({ result: Payload.of({}) })),
      },
      onStep: (step) => seen.steps.push(step),
      onLog: (kind, text) => seen.logs.push({ kind, text }),
      signal: closing.signal,
      ...options,
    },
  );
  onTestFinished(async () => {
    closing.abort();
    await opening.then(
      ({ released }) => released,
      () => undefined,
    );
    await launcher.close();
  });
  return {
    ...seen,
    opening,
    close: (reason) => closing.abort(reason),
    heard: () => seen.notifications.map(({ method }) => method),
  };
}

export async function connect(entry, options) {
  const started = attempt(entry, options);
  const connection = await started.opening;
  const request = (method, params = {}, requestOptions = {}) =>
    connection.request(method, typeof params === 'string' ? Payload.parse(params) : Payload.of(params), {
      signal: NEVER,
      ...requestOptions,
    });
  const call = (name, args = {}, requestOptions = {}) =>
    request('tools/call', { name, arguments: args }, requestOptions);
  return { ...started, connection, request, call };
}

/** The failure that `work` rejects with. */
export const failureOf = (work) =>
  work.then(
    () => Promise.reject(new Error('Expected a failure')),
    (error) => error.failure ?? Promise.reject(error),
  );

export const textOf = ({ result }) => result.value.content[0].text;
