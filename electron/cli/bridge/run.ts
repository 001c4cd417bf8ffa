import { resolve } from 'node:path';
import { BRIDGE_VERSION } from '#node/sockets/bridge-protocol';
import { talariaHome } from '#node/host/home';
import { messageOf } from '#shared/errors';
import { Bridge } from './bridge';
import { HostFinder } from './host-finder';
import { preferSmallMemory } from './memory';
import type { BridgeOptions } from './options';

/** Runs `talaria stdio`, and returns its exit status. */
export async function runBridge({ agent, server, config, project }: BridgeOptions): Promise<number> {
  preferSmallMemory();
  try {
    const hello = {
      version: BRIDGE_VERSION,
      agent,
      server,
      config: config && resolve(config),
      cwd: resolve(project ?? '.'),
      env: process.env,
      appPid: process.ppid,
    };
    await new Bridge(new HostFinder(talariaHome(process.env), hello), process.stdout).run(process.stdin);
    return 0;
  } catch (error) {
    process.stderr.write(`talaria: ${messageOf(error)}\n`);
    return 1;
  }
}
