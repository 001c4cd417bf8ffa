import { json } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { listen } from './oauth-provider';

// Not a well-known path, so that only a client that reads the challenge finds it.
const METADATA_PATH = '/about/resource';

function notesServer(token: string) {
  const server = new McpServer({ name: 'notes', version: '1.0.0' });
  const says =
    (text, isError = false) =>
    () => ({ content: [{ type: 'text', text }], isError });
  server.registerTool('read', { description: 'Reads the notes' }, says('the notes'));
  server.registerTool('write', { description: 'Needs the scope notes:write' }, says('written'));
  server.registerTool('leak', { description: 'Fails, quoting its token' }, says(`Cannot use ${token}`, true));
  return server;
}

/** An MCP server that checks each request's token with `provider`: its life, its audience and its scopes. */
export async function startProtectedServer(provider) {
  const site = await listen(async (request, response) => {
    if (request.url === METADATA_PATH) {
      const metadata = { resource: state.resource, authorization_servers: [state.provider.issuer] };
      return response.setHeader('content-type', 'application/json').end(JSON.stringify(metadata));
    }
    const token = request.headers.authorization?.replace('Bearer ', '');
    if (token) state.tokensSeen.push({ path: request.url, token });
    const refuse = (status, details) => {
      state.refusals++;
      const challenge = `Bearer ${details}, resource_metadata="${site.origin}${METADATA_PATH}"`;
      response.writeHead(status, { 'www-authenticate': challenge }).end();
    };
    const body = request.method === 'POST' ? await json(request).catch(() => undefined) : undefined;
    const access = token && !state.refusesAll && (await state.provider.check(token));
    if (access?.aud !== state.resource) return refuse(401, 'error="invalid_token", scope="notes:read"');
    if (body?.params?.name === 'write' && !(access.scopes.has('notes:write') && state.allowsWriting))
      return refuse(403, 'error="insufficient_scope", scope="notes:write"');
    if (!body) return response.writeHead(405).end();

    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await notesServer(token).connect(transport);
    await transport.handleRequest(request, response, body);
  });
  const url = `${site.origin}/mcp`;
  const state = {
    url,
    provider,
    resource: url,
    entry: { url, auth: 'oauth', supports_parallel_tool_calls: true },
    tokensSeen: [],
    refusals: 0,
    refusesAll: false,
    allowsWriting: true,
  };
  return state;
}
