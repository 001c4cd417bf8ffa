import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf } from '#shared/server';
import { createCertificates } from '../support/certificates';
import { eventually } from '../support/cli';
import { runHost } from '../support/host';
import { serve, startScripted } from '../support/http-servers';
import { fixture } from '../support/servers';

const { folder, authority, serverOptions } = createCertificates();

const answering = async (status, headers = {}, body = '') => ({
  url: (await serve((_, response) => response.writeHead(status, headers).end(body))).url,
});

const hangingAt = async (method) => ({
  url: (await startScripted(({ message }) => message?.method === method)).url,
  connect_timeout: 3,
});

/** The real npx, kept from every registry but one that has no packages. */
async function missingPackage() {
  const registry = await serve((_, response) => response.writeHead(404).end('{"error":"Not found"}'));
  const env = {
    npm_config_registry: `http://${registry.host}/`,
    npm_config_globalconfig: join(folder, 'no-npmrc'),
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
  };
  return { command: 'npx', args: ['-y', 'no-such-server'], env, protocol: 'legacy' };
}

async function closedPort() {
  const { url, stop } = await serve(() => {});
  await stop();
  return { url };
}

test.each([
  {
    name: 'a missing command, with the PATH searched',
    entry: () => ({ command: 'no-such-program', env: { PATH: folder } }),
    cause: 'command-not-found',
    summary: '“no-such-program” was not found',
    next: 'give its full path in “command”',
    evidence: `PATH=${folder}`,
  },
  {
    name: 'an unset variable',
    entry: async () => ({ ...(await answering(401)), headers: { Authorization: 'Bearer ${NOT_SET}' } }),
    cause: 'unset-variable',
    summary: 'NOT_SET is not set',
    next: 'Add NOT_SET to the .env file',
    evidence: 'HTTP 401',
  },
  {
    name: 'an exit, with its code and stderr',
    entry: () => fixture({ exitAtStart: { code: 3, stderr: 'no database here' } }),
    cause: 'exited',
    summary: 'exited with code 3',
    next: 'last output',
    evidence: 'no database here',
  },
  {
    name: 'a package that the registry lacks',
    entry: missingPackage,
    cause: 'package-not-found',
    summary: '“no-such-server” was not found',
    next: 'name and version in “args”',
    evidence: '404',
  },
  {
    name: 'a host name that does not resolve',
    // No DNS query can hold a label of over 63 characters, so none is sent.
    entry: () => ({ url: `http://${'a'.repeat(70)}.invalid/mcp` }),
    cause: 'dns',
    summary: 'a.invalid could not be resolved',
    next: 'Check “url”',
    evidence: 'getaddrinfo',
  },
  {
    name: 'a closed port',
    entry: closedPort,
    cause: 'refused',
    summary: 'Nothing accepts connections at 127.0.0.1:',
    next: 'Start the server',
    evidence: 'ECONNREFUSED',
  },
  {
    name: 'an unknown certificate authority',
    entry: async () => ({ url: (await startScripted(undefined, { tls: serverOptions })).url }),
    cause: 'tls',
    summary: 'The secure connection to 127.0.0.1:',
    next: 'set “ssl_verify” to its CA file',
    evidence: 'certificate',
  },
  {
    name: 'a TLS 1.3 server that wants a client certificate',
    async entry() {
      const tls = { ...serverOptions, requestCert: true, minVersion: 'TLSv1.3' };
      return { url: (await startScripted(undefined, { tls })).url, ssl_verify: authority.cert };
    },
    cause: 'tls',
    summary: 'secure connection',
    next: '“client_cert”',
  },
  {
    name: 'HTTP 401',
    entry: () => answering(401, { 'www-authenticate': 'Bearer' }),
    cause: 'unauthorized',
    summary: 'HTTP 401',
    next: 'Put a valid token in “headers”',
    evidence: 'www-authenticate',
  },
  {
    name: 'HTTP 403',
    entry: () => answering(403, {}, 'Your plan has ended'),
    cause: 'forbidden',
    summary: 'HTTP 403',
    next: 'is allowed to use this server',
    evidence: 'Your plan has ended',
  },
  {
    name: 'HTTP 404',
    entry: () => answering(404, {}, 'No such page'),
    cause: 'endpoint-not-found',
    summary: 'HTTP 404',
    next: 'Check the path in “url”',
    evidence: 'No such page',
  },
  {
    name: 'a web page',
    entry: () => answering(200, { 'content-type': 'text/html' }, '<h1>Welcome</h1>'),
    cause: 'web-page',
    summary: 'serves a web page',
    next: 'Find the endpoint',
    evidence: '<h1>Welcome</h1>',
  },
  {
    name: 'a redirect from http to https',
    async entry() {
      const { url } = await startScripted(undefined, { tls: serverOptions });
      return answering(308, { location: url });
    },
    cause: 'redirected',
    summary: 'redirects from http to https://127.0.0.1:',
    next: 'Change the start of “url” to https://127.0.0.1:',
    evidence: 'location: https://',
  },
  {
    name: 'a timeout in the handshake',
    entry: () => hangingAt('initialize'),
    cause: 'timeout',
    summary: 'within 3 s, at the “handshake” step',
    next: 'raise “connect_timeout”',
  },
  {
    name: 'a timeout in discovery',
    entry: () => hangingAt('tools/list'),
    cause: 'timeout',
    summary: 'within 3 s, at the “discovery” step',
    next: 'raise “connect_timeout”',
  },
])(
  'the panel, `test` and `status` agree on $name',
  { timeout: 180_000 },
  async ({ entry, cause, summary, next, evidence = '' }) => {
    const { machine, view } = await runHost({ broken: await entry() });
    const shown = await eventually(async () => {
      const failure = failureOf((await view('broken')).status);
      expect(failure?.cause).toBe(cause);
      expect(failure.summary.message).toContain(summary);
      return failure;
    }, 120_000);
    expect(shown.nextStep.message).toContain(next);
    expect(shown.evidence.join('\n')).toContain(evidence);

    const same = { cause, error: shown.summary.message, next_step: shown.nextStep.message };
    for (const printed of await Promise.all([machine.json('test', 'broken'), machine.status('broken')])) {
      expect(printed).toMatchObject(same);
      expect(printed.evidence.join('\n')).toContain(evidence);
    }
  },
);
