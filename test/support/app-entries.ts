import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { Agents } from '#core/agents/agents';
import { systemClock } from '#node/host/system-clock';
import { stdioAgent } from './bridge';

/** Uses an entry as its app would: as written, with a PATH that leads to nothing. */
export async function useEntry(
  entry,
  { env: { HOME, HERMES_HOME, TALARIA_OSV_URL, TALARIA_REGISTRY_URL } },
  { cwd = undefined, env = {} } = {},
) {
  const url = entry.url ?? entry.serverUrl ?? entry.uri;
  if (!url) {
    const [command, ...args] = [entry.command ?? entry.cmd, entry.args ?? []].flat();
    const own = entry.env ?? entry.envs ?? entry.environment;
    expect(own.TALARIA_HOME).toBeDefined();
    return stdioAgent('v1', {
      command,
      args,
      cwd,
      env: { PATH: '/nonexistent', HOME, HERMES_HOME, TALARIA_OSV_URL, TALARIA_REGISTRY_URL, ...env, ...own },
    });
  }
  const client = new Client({ name: 'app', version: '1' });
  onTestFinished(() => client.close());
  const requestInit = { headers: entry.headers ?? entry.http_headers };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

export const toolNames = async (client) => (await client.listTools()).tools.map(({ name }) => name);
export const tokenGivenTo = async (client) =>
  (await client.callTool({ name: 'env', arguments: {} })).structuredContent.NOTES_TOKEN;
export const serversIn = (path: string) => Object.keys(parse(readFileSync(path, 'utf8'))?.mcp_servers ?? {});

export const setRights = ({ home }, agent: string, rights) =>
  new Agents(home, systemClock).update(agent, rights);

export const appRow = async (id: string, machine) =>
  (await machine.json('apps')).find(({ app }) => app === id);
export const stateOf = async (id: string, machine) => (await appRow(id, machine)).state;
