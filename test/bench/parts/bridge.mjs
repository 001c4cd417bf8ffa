// `talaria stdio` against a Node process that only waits.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { onStand } from '../gateways/stand.mjs';
import { Requests } from '../support/agent.mjs';
import { CLI } from '../support/serve.mjs';
import { inRounds, timesOf } from '../support/statistics.mjs';
import { residentMb } from '../support/usage.mjs';

const REST_MS = 2500;

async function withNode(args, env, use) {
  const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  try {
    return await use(child, () => sleep(REST_MS).then(() => residentMb([child.pid])));
  } finally {
    child.stdin.end();
    await exited;
  }
}

const bareNode = () =>
  withNode(['-e', 'process.stdin.resume()'], {}, async (_, mbAtRest) => {
    const mb = await mbAtRest();
    return { idleMb: mb, usedMb: mb, afterLargeMb: mb };
  });

const talaria = () =>
  onStand('talaria', { servers: 1, toolsEach: 50 }, ({ env, nameOf }) =>
    withNode([CLI, 'stdio'], env, async ({ stdin, stdout }, mbAtRest) => {
      const agent = new Requests((text) => void stdin.write(`${text}\n`));
      createInterface({ input: stdout }).on('line', (line) => agent.received(line));
      await agent.greet();
      await agent.listTools();
      const idleMb = await mbAtRest();
      await timesOf(() => agent.call(nameOf('repeat'), { text: 'again' }), 5000, 8);
      const usedMb = await mbAtRest();
      await timesOf(() => agent.call(nameOf('fill'), { length: 8e6 }), 3);
      return { idleMb, usedMb, afterLargeMb: await mbAtRest() };
    }),
  );

const nearBare = (label) => ({ label, against: 'bare Node', atMost: 1.25 });

export const bridge = {
  title: 'The bridge',
  measure: (rounds) => inRounds(rounds, { 'bare Node': bareNode, talaria }),
  rows: {
    idleMb: nearBare('attached, MB'),
    usedMb: nearBare('after 5,000 calls, MB'),
    afterLargeMb: { label: 'after three 8 MB results, MB', against: 'bare Node' },
  },
};
