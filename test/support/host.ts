import { onTestFinished } from 'vitest';
import { startHost } from '#node/host/start-host';
import { createMachine, eventually } from './cli';

/** A real host in this process, with real servers, driven through the contract. */
export async function runHost(servers: object | string, variables = {}) {
  const machine = createMachine(servers, variables);
  const { host } = await startHost({ env: machine.env, port: 0 });
  onTestFinished(() => host.stop());
  const client = host.client();

  const snapshot = () => client.call('state.snapshot', {});
  const view = async (name: string) => (await snapshot()).servers.find((server) => server.name === name);
  const events = (server: string, ...kinds: string[]) => client.call('activity.list', { server, kinds });
  const toolNames = async () =>
    (await client.call('catalog.export', { format: 'mcp' })).map(({ name }) => name);

  /** Waits for a server to be in a state, and answers its view. */
  const reaches = (name: string, state: string) =>
    eventually(async () => {
      const server = await view(name);
      if (server?.status.state !== state) throw new Error(`${name} is ${JSON.stringify(server?.status)}`);
      return server;
    });

  async function call(name: string, args = {}, options = {}) {
    const { json, outcome } = await client.call(
      'tools.call',
      { name, argumentsJson: JSON.stringify(args) },
      options,
    );
    const result = JSON.parse(json);
    return { ...result, outcome, text: result.content?.[0]?.text };
  }

  return { machine, host, client, snapshot, view, events, toolNames, reaches, call };
}
