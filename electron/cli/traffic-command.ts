import { once } from 'node:events';
import type { HostClient } from '#shared/contract/client';
import { followTraffic } from '#shared/contract/follow-traffic';
import { messageOf } from '#shared/errors';
import { escapeControls } from '#shared/inert';
import { trafficLine, type TrafficBatch, type TrafficEntry } from '#shared/traffic';
import type { Program } from './command';
import { counted, warn } from './output';
import { withRunningHost } from './with-host';
import { findServer, inProjectOption } from './workplace';

/** For people: what it is, then the message. It is one line, so that nothing from a server can pass for another. */
function describe(entry: TrafficEntry): string {
  const { time, method, agent, project, status, ms } = entry;
  const facts = [
    agent && `by ${agent}`,
    project && `in ${project}`,
    status !== null && `HTTP ${status}`,
    ms !== null && `${ms} ms`,
  ];
  const parts =
    entry.kind === 'receipt'
      ? ['✕', method, ...facts, entry.failure]
      : [
          entry.direction === 'to-server' ? '→' : '←',
          entry.kind === 'junk' ? 'not JSON-RPC' : method,
          ...facts,
          `${entry.bytes} B${entry.isCut ? ', cut' : ''}`,
          entry.text,
        ];
  return [new Date(time).toISOString(), ...parts].filter(Boolean).join('  ').replaceAll('\n', ' ');
}

async function printEntries(entries: TrafficEntry[], asJson: boolean): Promise<void> {
  let lines = '';
  for (const entry of entries) {
    if (entry.kind !== 'receipt') lines += `${asJson ? trafficLine(entry) : describe(entry)}\n`;
    else if (entry.failure === null) continue;
    else if (asJson) warn(describe(entry));
    else lines += `${describe(entry)}\n`;
  }
  // The next batch is asked for only when this one has been taken.
  if (lines && !process.stdout.write(escapeControls(lines))) await once(process.stdout, 'drain');
}

async function follow(
  client: HostClient,
  name: string,
  options: { project?: string; restart?: true; json?: true },
): Promise<void> {
  const id = await findServer(client, name, options.project);
  const only = options.project && (await client.call('projects.find', { folder: options.project })).path;
  let hasBegun = false;

  await followTraffic(client, id, async ({ entries, dropped }: TrafficBatch) => {
    if (!hasBegun) {
      hasBegun = true;
      warn(`Recording ${name}. Press Ctrl+C to stop.`);
      if (options.restart)
        client.call('servers.restart', { name: id }).catch((error: unknown) => warn(messageOf(error)));
    }
    if (dropped > 0) warn(`${counted(dropped, 'message')} dropped: more came than could be kept`);
    const wanted = entries.filter(({ project }) => !only || project === null || project === only);
    await printEntries(wanted, options.json === true);
  });
}

export function addTrafficCommand(program: Program): void {
  program
    .command('traffic')
    .description('follow every message between Talaria and a server')
    .argument('<name>', 'a server of the config')
    .addOption(inProjectOption)
    .option('--restart', 'restart the server once recording is on, to show the handshake')
    .action(async (name, own) => {
      const options = program.opts();
      await withRunningHost(options, ({ client }) => follow(client, name, { ...own, ...options }));
    });
}
