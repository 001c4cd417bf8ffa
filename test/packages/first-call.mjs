// Starts the app that `npm run dist` left in dist/, and makes one call through it. It runs on every system.
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import spawn from 'cross-spawn';

const ROOT = join(import.meta.dirname, '../..');
const LAUNCHERS = [
  'mac/Talaria.app/Contents/Resources/bin/talaria',
  'mac-arm64/Talaria.app/Contents/Resources/bin/talaria',
  'win-unpacked/bin/talaria.cmd',
  'linux-unpacked/talaria',
];
const command = LAUNCHERS.map((path) => join(ROOT, 'dist', path)).find(existsSync);
assert(command, 'There is no app in dist/. Run: npm run dist -- dir');

const home = mkdtempSync(join(tmpdir(), 'first-call-'));
const env = {
  ...process.env,
  TALARIA_HOME: home,
  HERMES_HOME: home,
  TALARIA_OSV_URL: 'off',
  TALARIA_REGISTRY_URL: 'http://127.0.0.1:2',
  TALARIA_TOKEN_STORE: 'file',
};
const server = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const config = { mcp_servers: { everything: { command: process.execPath, args: [server] } } };
writeFileSync(join(home, 'config.yaml'), JSON.stringify(config));

const status = () => JSON.parse(spawn.sync(command, ['status', '--json'], { env }).stdout.toString() || '{}');

const app = spawn(command, ['--port', '0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
let printed = '';
app.stdout.on('data', (text) => (printed += text));
const exited = new Promise((resolve) => app.on('exit', resolve));
let host = {};
try {
  for (let tries = 0; tries < 90 && host.servers?.[0]?.state !== 'connected'; tries++) {
    await sleep(1000);
    host = status();
  }
  assert.equal(host.servers?.[0]?.state, 'connected', JSON.stringify(host));
  // Where the app cannot open, the command serves with no window, and says so.
  assert.doesNotMatch(printed, /Listening on/, 'The desktop app did not open.');

  const agent = new Client({ name: 'first-call', version: '1' });
  await agent.connect(new StdioClientTransport({ command, args: ['stdio'], env }));
  const { content } = await agent.callTool({ name: 'mcp_everything_echo', arguments: { message: 'hello' } });
  await agent.close();
  assert.deepEqual(content, [{ type: 'text', text: 'Echo: hello' }]);
  console.log('The packaged app answered a call.');
} finally {
  if (host.pid) process.kill(host.pid);
  else app.kill();
  await exited;
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
}
