import { failureOf, type TestReport } from '#shared/server';
import { failWith, type Program } from './command';
import { counted, failureFields, firstLine, print, printJson, table } from './output';
import { printStatus, statusFields } from './status';
import { withRunningHost } from './with-host';
import { findServer, inProjectOption, projectAt, withHostIn } from './workplace';

function printTest({ steps, malware, connection, tools, failure }: TestReport): void {
  const noteOf = (step: string): string => {
    if (step !== 'malware-check') return '';
    if (failure?.cause === 'risky-command') return 'the command is held';
    if (malware?.result === 'allowed') return `allowed: ${malware.advisories.map(({ id }) => id).join(', ')}`;
    return malware?.result === 'not-checked' ? `not checked (${malware.reason})` : '';
  };
  print(table(steps.map(({ step, ms, ok }) => [ok ? 'ok' : 'FAILED', step, `${ms} ms`, noteOf(step)])));
  if (!connection) return;
  const { serverName, serverVersion, transport, protocolVersion } = connection;
  print(
    `\n${serverName} ${serverVersion} over ${transport}, protocol ${protocolVersion}, ${counted(tools.length, 'tool')}`,
  );
  if (tools.length > 0)
    print(table(tools.map(({ name, description }) => ['', name, firstLine(description)])));
}

export function addServerCommands(program: Program): void {
  program
    .command('status')
    .description('show each server’s state, tools, breaker and instances, and the agents’ sessions')
    .action(async () => {
      const options = program.opts();
      await withRunningHost(options, async ({ client }) =>
        printStatus(await client.call('state.snapshot', {}), options, await projectAt(client, undefined)),
      );
    });

  program
    .command('test')
    .description('make one connection attempt, step by step')
    .argument('<name>', 'a server of the config')
    .addOption(inProjectOption)
    .action(async (name, { project }) => {
      const options = program.opts();
      const report = await withHostIn(options, project, async ({ client, place }) =>
        client.call('servers.test', { ...place, name: await findServer(client, name, project) }),
      );
      const { failure, steps, connection, tools, malware } = report;
      if (options.json) {
        const protocol = connection?.protocolVersion ?? null;
        printJson({
          name,
          ok: !failure,
          steps,
          transport: connection?.transport ?? null,
          protocol,
          malware,
          tools,
          ...failureFields(failure),
        });
      } else printTest(report);
      if (failure) failWith(name, failure);
    });

  program
    .command('restart')
    .description('reconnect a server')
    .argument('<name>', 'a server of the config')
    .addOption(inProjectOption)
    .action(async (name, { project }) => {
      const options = program.opts();
      const server = await withRunningHost(options, async ({ client }) =>
        client.call('servers.restart', { name: await findServer(client, name, project) }),
      );
      const failure = failureOf(server.status);
      if (options.json) printJson(statusFields(server));
      else if (!failure) print(`${name}: ${server.status.state}, ${counted(server.tools.exposed, 'tool')}`);
      if (failure) failWith(name, failure);
    });

  program
    .command('reset')
    .description('close a server’s circuit breaker')
    .argument('<name>', 'a server of the config')
    .addOption(inProjectOption)
    .action(async (name, { project }) => {
      const options = program.opts();
      await withRunningHost(options, async ({ client }) =>
        client.call('servers.resetBreaker', { name: await findServer(client, name, project) }),
      );
      if (options.json) printJson({ name, breaker: { state: 'closed', failures: 0 } });
      else print(`${name}: the breaker is closed`);
    });
}
