import type { SessionView } from '#shared/agents';
import { say } from '#shared/message';
import type { ProjectView } from '#shared/projects';
import { hostAndPort, offersOf } from '#shared/sandbox-view';
import { failureOf, type BreakerView, type InstanceView, type ServerView } from '#shared/server';
import type { Snapshot } from '#shared/state';
import type { Common } from './command';
import {
  counted,
  describeFailure,
  describeProblem,
  failureFields,
  print,
  printJson,
  shellWord,
  table,
  warn,
} from './output';
import { warnOfProject } from './workplace';

const breakerFields = ({ state, failures }: BreakerView): object => ({ state, failures });

function instanceFields({ project, agent, status, pid, breaker }: InstanceView): object {
  const error = failureOf(status)?.summary.message ?? null;
  return { project, agent, state: status.state, pid, breaker: breakerFields(breaker), error };
}

export function statusFields(server: ServerView): object {
  const { label, project, scope, status, transport, tools, connection, breaker, sampling, notes } = server;
  return {
    name: label,
    state: status.state,
    transport,
    tools: tools.exposed,
    pid: connection?.pid ?? null,
    ...failureFields(failureOf(status)),
    breaker: breakerFields(breaker),
    sampling,
    notes: notes.map(({ message }) => message),
    project,
    scope,
    instances: server.instances.map(instanceFields),
    package: server.package && { name: server.package.name, version: server.package.version },
    sandbox: server.sandbox?.rules ?? null,
  };
}

function sessionFields({ agent, client, project, server, since }: SessionView): object {
  return { agent, client, project, server, since: new Date(since).toISOString() };
}

const describeBreaker = ({ state, failures }: BreakerView): string =>
  failures > 0 ? `${state} (${failures})` : state;

function printTable(head: string[], rows: string[][]): void {
  if (rows.length > 0) print(`\n${table([head, ...rows])}`);
}

function printServers(servers: ServerView[]): void {
  const rows = servers.map(
    ({ name, status, isInstalling, transport, tools, breaker, sampling, connection, scope }) => [
      name,
      isInstalling ? 'installing' : status.state,
      transport ?? '-',
      `${tools.exposed}/${tools.total}`,
      describeBreaker(breaker),
      `${sampling.used}/${sampling.max_rpm}`,
      String(connection?.pid ?? '-'),
      scope,
    ],
  );
  print(table([['SERVER', 'STATE', 'TRANSPORT', 'TOOLS', 'BREAKER', 'SAMPLING', 'PID', 'SCOPE'], ...rows]));
  // The one instance of a machine-wide server is its row above.
  const scoped = servers.filter(({ scope }) => scope !== 'machine');
  printTable(
    ['INSTANCE OF', 'PROJECT', 'AGENT', 'STATE', 'BREAKER', 'PID'],
    scoped.flatMap(({ label, instances }) =>
      instances.map(({ project, agent, status, breaker, pid }) => [
        label,
        project ?? '-',
        agent ?? '-',
        status.state,
        describeBreaker(breaker),
        String(pid ?? '-'),
      ]),
    ),
  );
}

function printSessions(sessions: SessionView[]): void {
  printTable(
    ['SESSION OF', 'CLIENT', 'PROJECT', 'SERVER', 'SINCE'],
    sessions.map(({ agent, client, project, server, since }) => [
      agent,
      client ?? '-',
      project ?? '-',
      server ?? 'all',
      new Date(since).toISOString(),
    ]),
  );
}

function printTroubles({ name, label, status, notes, instances, tools, sandbox }: ServerView): void {
  const failure = failureOf(status);
  if (failure) print(`\n${name}: ${describeFailure(failure)}`);
  // A server's state is that of the instance which does best.
  for (const instance of failure ? [] : instances) {
    const own = failureOf(instance.status);
    if (own) print(`\n${name} in ${instance.project ?? 'your home'}: ${describeFailure(own)}`);
  }
  for (const { project, breaker } of instances.filter((one) => one.breaker.state === 'open'))
    print(
      `\n${name}${project === null ? '' : ` in ${project}`}: Calls are refused for now, after ${counted(breaker.failures, 'failure')} in a row.\n` +
        `  “talaria reset ${shellWord(name)}” lets them through again. If it hangs, first run: talaria restart ${shellWord(name)}`,
    );
  if (tools.held > 0)
    print(
      `\n${name}: ${counted(tools.held, 'change')} of its tools or instructions must be approved before agents get them.\n` +
        `  “talaria logs --kind refresh --json” shows them, and “talaria approve ${shellWord(label)}” releases them.`,
    );
  const [blocked] = offersOf(sandbox);
  if (blocked)
    print(
      `\n${name}: ${say('sandbox:blocked', { host: hostAndPort(blocked) }).message}.\n` +
        `  If the server needs it, run: talaria allow ${shellWord(label)} ${shellWord(blocked.rule)}`,
    );
  if (sandbox?.bypassed) print(`\n${name}: ${sandbox.bypassed.message}`);
  for (const { message } of notes) print(`\n${name}: ${message}`);
}

export function printStatus({ servers, slices }: Snapshot, { json }: Common, here: ProjectView | null): void {
  const { config, gateway, host, sessions } = slices;
  const remote = gateway.state === 'listening' ? gateway.remote : undefined;
  if (json) {
    printJson({
      servers: servers.map(statusFields),
      pid: host.pid,
      url: gateway.state === 'listening' ? gateway.url : null,
      remote_urls: remote?.urls,
      config: config.path,
      sessions: sessions.map(sessionFields),
    });
  } else {
    if (servers.length > 0) printServers(servers);
    else print(`There are no servers in ${config.path}.`);
    printSessions(sessions);
    servers.forEach(printTroubles);
  }
  if (gateway.state === 'failed') warn(gateway.error.message);
  for (const { message } of remote?.problems ?? []) warn(message);
  if (!config.parses) for (const problem of config.problems) warn(describeProblem(config.path, problem));
  // Only this project's: `projects` lists the others, which may stay untrusted on purpose.
  warnOfProject(here);
}
