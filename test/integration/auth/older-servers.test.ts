import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { expect, it } from 'vitest';
import { createLocalHost } from '#node/host/local-host';
import { createMachine } from '../../support/cli';
import { browse, listen, startProvider } from '../../support/oauth-provider';
import { openHost, protectedSetup } from '../../support/signing-in';

/** A protected server of the HTTP+SSE transport, which has no route for a POST to its stream. */
async function startSseServer(provider) {
  let transport;
  const { origin } = await listen(async (request, response) => {
    const resource = `${origin}/sse`;
    if (request.url === '/about')
      return response.end(JSON.stringify({ resource, authorization_servers: [provider.issuer] }));
    if (!/^(GET \/sse|POST \/messages)/.test(`${request.method} ${request.url}`))
      return response.writeHead(404).end();
    const token = request.headers.authorization?.replace('Bearer ', '');
    if ((token && (await provider.check(token)))?.aud !== resource) {
      const challenge = `Bearer scope="notes:read", resource_metadata="${origin}/about"`;
      return response.writeHead(401, { 'www-authenticate': challenge }).end();
    }
    if (request.method === 'POST') return transport.handlePostMessage(request, response);
    const server = new McpServer({ name: 'notes', version: '1.0.0' });
    server.registerTool('read', {}, () => ({ content: [{ type: 'text', text: 'the notes' }] }));
    await server.connect((transport = new SSEServerTransport('/messages', response)));
  });
  return `${origin}/sse`;
}

it.each([{}, { transport: 'sse' }])('signs in and refreshes over HTTP+SSE, with %j', async (entry) => {
  const provider = await startProvider();
  const notes = { url: await startSseServer(provider), auth: 'oauth', ...entry };
  const machine = createMachine({ notes }, { TALARIA_TOKEN_STORE: 'file' });

  // As `talaria login` with no host, which has no challenge from an earlier connection to go by.
  const command = await createLocalHost(machine.home, machine.env, { mode: 'command' }, {});
  command.core.start();
  const failure = await command
    .client()
    .call('auth.signIn', { name: 'notes', browser: false }, { onProgress: ({ url }) => void browse(url) });
  await command.stop();
  expect(failure).toBeNull();

  const host = await openHost(machine);
  expect(await host.call()).toBe('the notes');
  await provider.expireTokens();
  expect([await host.call(), provider.refreshes()]).toEqual(['the notes', 1]);
});

it('reads null and an empty text in a provider’s answer as left out', async () => {
  const { provider, machine, stored } = await protectedSetup();
  provider.intercept = async (context, next) => {
    await next();
    if (context.path === '/token') context.body = { ...context.body, scope: null, id_token: null };
    if (provider.refreshes() > 0 && context.path === '/token') context.body.refresh_token = '';
  };
  const host = await openHost(machine);
  await host.signIn();
  const { refresh_token } = stored();
  await provider.expireTokens();
  expect(await host.call()).toBe('the notes');
  expect(stored()).toMatchObject({ refresh_token });
});
