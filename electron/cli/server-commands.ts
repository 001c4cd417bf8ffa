import { failureOf, type ServerView, type TestReport } from '#shared/server';
import { failWith, type Program } from './command';
import {
  counted,
  describeFailure,
  describeProblem,
  failureFields,
  firstLine,
  print,
  printJson,
  table,
  warn,
} from './output';
import { withHost, withRunningHost } from './session';

function statusFields(server: ServerView): object {
  const { name, status, transport, tools, connection, breaker, sampling, notes } = server;
  return {
    name,
    state: status.state,
    transport,
    tools: tools.exposed,
    pid: connection?.pid ?? null,
    ...failureFields(failureOf(status)),
    breaker: { state: breaker.state, failures: breaker.failures },
    sampling,
    notes: notes.map(({ message }) => message),
  };
}

function printStatus(servers: ServerView[]): void {
  const rows = servers.map(({ name, status, transport, tools, breaker, sampling, connection }) => [
    name,
    status.state,
    transport ?? '-',
    `${tools.exposed}/${tools.total}`,
    breaker.failures > 0 ? `${breaker.state} (${breaker.failures})` : breaker.state,
    `${sampling.used}/${sampling.max_rpm}`,
    String(connection?.pid ?? '-'),
  ]);
  print(table([['SERVER', 'STATE', 'TRANSPORT', 'TOOLS', 'BREAKER', 'SAMPLING', 'PID'], ...rows]));
  for (const { name, status, notes } of servers) {
    const failure = failureOf(status);
    if (failure) print(`\n${name}: ${describeFailure(failure)}`);
    for (const { message } of notes) print(`\n${name}: ${message}`);
  }
}

function printTest({ steps, malware, connection, tools }: TestReport): void {
  const noteOf = (step: string): string => {
    if (step !== 'malware-check') return '';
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
    .description('show each server’s state, tools, breaker and sampling use')
    .action(async () => {
      const options = program.opts();
      const { servers, slices } = await withRunningHost(options, ({ client }) =>
        client.call('state.snapshot', {}),
      );
      const { config, gateway, host } = slices;
      if (options.json) {
        const url = gateway.state === 'listening' ? gateway.url : null;
        printJson({ servers: servers.map(statusFields), pid: host.pid, url, config: config.path });
      } else if (servers.length > 0) printStatus(servers);
      else print(`There are no servers in ${config.path}.`);
      if (gateway.state === 'failed') warn(gateway.error.message);
      if (!config.parses) for (const problem of config.problems) warn(describeProblem(config.path, problem));
    });

  program
    .command('test')
    .description('make one connection attempt, step by step')
    .argument('<name>', 'a server of the config')
    .action(async (name) => {
      const options = program.opts();
      const report = await withHost(options, ({ client }) => client.call('servers.test', { name }));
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
    .action(async (name) => {
      const options = program.opts();
      const server = await withRunningHost(options, ({ client }) => client.call('servers.restart', { name }));
      const failure = failureOf(server.status);
      if (options.json) printJson(statusFields(server));
      else if (!failure) print(`${name}: ${server.status.state}, ${counted(server.tools.exposed, 'tool')}`);
      if (failure) failWith(name, failure);
    });

  program
    .command('reset')
    .description('close a server’s circuit breaker')
    .argument('<name>', 'a server of the config')
    .action(async (name) => {
      const options = program.opts();
      await withRunningHost(options, ({ client }) => client.call('servers.resetBreaker', { name }));
      if (options.json) printJson({ name, breaker: { state: 'closed', failures: 0 } });
      else print(`${name}: the breaker is closed`);
    });
}
