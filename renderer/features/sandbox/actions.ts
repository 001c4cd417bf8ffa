import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { withUndo } from '../switches/undo';

export function allowHost(name: string, rule: string): Promise<boolean> {
  return withUndo(client.call('sandbox.allow', { name, hosts: [rule] }), {
    text: 'sandboxCard:done.allowed',
    values: { name: serverTitle(name), rule },
  });
}

/** Writes `false`, because a project's entry with no key would get the sandbox of the user's. */
export function turnSandboxOff(name: string): Promise<boolean> {
  return withUndo(
    client.call('config.edit', {
      operations: [{ op: 'set', server: name, path: ['sandbox'], value: false }],
    }),
    { text: 'sandboxCard:done.off', values: { name: serverTitle(name) } },
  );
}
