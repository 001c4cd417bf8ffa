// The OAuth scenarios of the client conformance run. A whole host does the work; this file only plays its user.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAtRest } from '#core/servers/supervisor';
import { createLocalHost } from '#node/host/local-host';
import { failureOf } from '#shared/server';

const NAME = 'server';
// More than the suite allows, so that it is Talaria that ends a loop of sign-ins.
const MOST_SIGN_INS = 5;
/** The metadata document that the suite's user owns, and therefore names as their client. */
const CLIENT_DOCUMENT = 'https://conformance-test.local/client-metadata.json';

async function visit(url) {
  const redirect = (await fetch(url, { redirect: 'manual' })).headers.get('location');
  const landing = await fetch(redirect);
  if (!landing.ok) throw new Error(`Talaria refused the redirect: HTTP ${landing.status}`);
}

const signIn = (client) =>
  new Promise((resolve, reject) => {
    const onProgress = ({ url }) => visit(url).catch(reject);
    client
      .call('auth.signIn', { name: NAME, browser: false }, { onProgress })
      .then((failure) => (failure ? reject(new Error(failure.summary.message)) : resolve()), reject);
  });

/** Calls every tool, and answers whether the panel would now offer a sign-in. */
async function asksForSignIn({ core }, client) {
  const status = await core.fleet
    .get(NAME)
    .primary.supervisor.until((now) => isAtRest(now) || !!failureOf(now));
  if (status.state === 'needs-auth' && status.failure.cause !== 'unauthorized') return true;
  if (failureOf(status)) throw new Error(failureOf(status).summary.message);
  for (const { name } of await client.call('catalog.export', { format: 'mcp' })) {
    const { outcome, json } = await client.call('tools.call', { name, argumentsJson: '{}' });
    const [{ auth }] = (await client.call('state.snapshot', {})).servers;
    if (outcome === 'refused' && (!auth.grant || auth.missingScopes.length > 0)) return true;
    if (outcome !== 'ok' && outcome !== 'error') throw new Error(json);
  }
  return false;
}

export async function runAuthScenario({ url, scenario, context, protocolVersion }) {
  const home = await mkdtemp(join(tmpdir(), 'auth-'));
  const { client_id = scenario === 'auth/basic-cimd' ? CLIENT_DOCUMENT : undefined, client_secret } = context;
  const protocol = protocolVersion === '2026-07-28' ? 'stateless' : 'legacy';
  const entry = { url, protocol, auth: 'oauth', oauth: { client_id, client_secret } };
  await writeFile(join(home, 'config.yaml'), JSON.stringify({ mcp_servers: { [NAME]: entry } }));
  const env = { TALARIA_HOME: home, HERMES_HOME: home, TALARIA_OSV_URL: 'off', TALARIA_TOKEN_STORE: 'file' };
  const host = await createLocalHost(home, env, { mode: 'serve' }, {});
  try {
    host.core.start();
    const client = host.client();
    for (let signIns = 0; await asksForSignIn(host, client); signIns++) {
      if (signIns === MOST_SIGN_INS) throw new Error('Talaria keeps asking for a sign-in');
      await signIn(client);
    }
  } finally {
    await host.stop();
    await rm(home, { recursive: true, force: true });
  }
}
