import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { ROOT } from '../../build/setup/commands.mjs';

const CLI = join(ROOT, 'out/main/cli.js');

/** The suite has no way to send a token. This hop adds it and leaves all else, `Host` included, as it is. */
async function startHop(port, token) {
  const hop = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers);
      pipeline(answer, outgoing, () => {});
    });
    outgoing.on('close', () => onward.destroy());
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(hop.listen(0, '127.0.0.1'), 'listening');
  return hop;
}

/** Runs `talaria serve` in front of one of the programs in server/, and gives `use` the address of that server. */
export async function withGateway(program, env, use) {
  const entry = { command: process.execPath, args: [join(import.meta.dirname, 'server', program)] };
  writeFileSync(join(env.HERMES_HOME, 'config.yaml'), JSON.stringify({ mcp_servers: { fixture: entry } }));
  const { token } = JSON.parse(
    execFileSync(process.execPath, [CLI, 'agents', 'add', program, '--json'], { env }),
  );
  const host = spawn(process.execPath, [CLI, 'serve', '--json', '--port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(host, 'exit');
  let hop;
  try {
    for await (const line of createInterface({ input: host.stdout })) {
      const { event, url } = JSON.parse(line);
      if (event === 'listening') hop = await startHop(new URL(url).port, token);
      if (event === 'settled') return await use(`http://127.0.0.1:${hop.address().port}/mcp/fixture`);
    }
    throw new Error('The host ended before it had settled.');
  } finally {
    hop?.close().closeAllConnections();
    host.kill();
    await exited;
  }
}
