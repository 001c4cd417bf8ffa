// How each gateway is set up in front of the same servers. `prepare` answers Node's arguments, and how to attach.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { installOutside } from '../support/install.mjs';
import { CLI } from '../support/serve.mjs';

const PEERS = { 'mcp-hub': '4.2.1', 'mcp-proxy': '6.7.19', supergateway: '4.0.0' };
const PEERS_FOLDER = join(tmpdir(), 'talaria-bench-peers');

export const PEER_NAMES = Object.keys(PEERS);

export const installPeers = () =>
  installOutside(
    PEERS_FOLDER,
    Object.entries(PEERS).map(([name, version]) => `${name}@${version}`),
  );

const peer = (name, ...args) => [join(PEERS_FOLDER, 'node_modules/.bin', name), ...args];
const wordsOf = ([{ command, args }]) => [command, ...args];
const named = (servers) => Object.fromEntries(servers.map((server, index) => [`server${index}`, server]));

function writeJson(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(value, null, 1));
  return path;
}

export const CONTENDERS = {
  floor: ({ port, servers }) => ({
    args: [join(import.meta.dirname, 'floor.mjs'), port, ...wordsOf(servers)],
  }),

  'mcp-hub'({ port, servers, env }) {
    // It downloads its marketplace at each start, unless it holds a recent copy with at least one entry.
    writeJson(join(env.HOME, '.local/share/mcp-hub/cache/registry.json'), {
      lastFetchedAt: Date.now(),
      registry: { servers: [{ id: 'placeholder' }] },
      serverDocumentation: {},
    });
    const config = writeJson(join(env.HOME, 'servers.json'), { mcpServers: named(servers) });
    return { args: peer('mcp-hub', '--config', config, '--port', port), overSse: true };
  },

  'mcp-proxy': ({ port, servers }) => ({
    args: peer('mcp-proxy', '--port', port, '--host', '127.0.0.1', '--', ...wordsOf(servers)),
  }),

  supergateway: ({ port, servers }) => ({
    args: [
      ...peer('supergateway', '--port', port, '--stdio', wordsOf(servers).join(' ')),
      ...['--stateful', '--outputTransport', 'streamableHttp', '--logLevel', 'none'],
    ],
  }),

  /** An agent's token is checked, and the breaker and history are on. Calls may overlap, as they do in the others. */
  talaria({ port, servers, env }) {
    const entries = servers.map((server) => ({ ...server, supports_parallel_tool_calls: true }));
    writeJson(join(env.HERMES_HOME, 'config.yaml'), { mcp_servers: named(entries) });
    const { token } = JSON.parse(
      execFileSync(process.execPath, [CLI, 'agents', 'add', 'bench', '--json'], { env }),
    );
    return { args: [CLI, 'serve', '--port', port], token };
  },
};
