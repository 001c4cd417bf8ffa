import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

const OWN_NETWORK = ['--map-root-user', '--net'];

export const canMakeNamespaces = () => spawnSync('unshare', [...OWN_NETWORK, 'ip', 'link']).status === 0;

/** A process that keeps a new network namespace in being until the test ends. */
async function hold([command, ...args]) {
  const holder = spawn(command, [...args, 'sh', '-c', 'ip link set lo up && echo ready && exec cat'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'readable');
  // Without this, a refusal would leave later commands to run in the machine's own network.
  if (String(holder.stdout.read()) !== 'ready\n') throw new Error('No network namespace could be made.');
  const enter = ['nsenter', `--target=${holder.pid}`, '--user', '--net', '--preserve-credentials'];
  const run = async (...words) => (await promisify(execFile)(enter[0], [...enter.slice(1), ...words])).stdout;
  return { pid: holder.pid, enter, run };
}

/** Two new networks, neither of them the machine's own. `join` connects them with a veth pair. */
export async function twoNetworks() {
  const near = await hold(['unshare', ...OWN_NETWORK]);
  const far = await hold([...near.enter, 'unshare', '--net']);
  async function join(nearAddress, farAddress) {
    await near.run('ip', 'link', 'add', 'near', 'type', 'veth', 'peer', 'name', 'far', 'netns', `${far.pid}`);
    await near.run('sh', '-c', `ip address add ${nearAddress}/24 dev near && ip link set near up`);
    await far.run('sh', '-c', `ip address add ${farAddress}/24 dev far && ip link set far up`);
  }
  return { near, far, join };
}
