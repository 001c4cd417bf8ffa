import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { AGENT_MODES, NAME_LENGTHS, type AgentAccess, type AgentView } from '#shared/agents';
import type { HostClient } from '#shared/contract/client';
import { say } from '#shared/message';
import type { Common, Program } from './command';
import { print, printJson, table, warn } from './output';
import { changeHome, withHost } from './session';

function parseToolsets(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (!names.includes('')) return names;
  throw new InvalidArgumentError('Give the names of servers, separated by commas.');
}

function parseNameLength(text: string): number {
  const { least, most } = NAME_LENGTHS;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
}

const toolsetsOption = new Option('--toolsets <names>', 'only these servers, separated by commas').argParser(
  parseToolsets,
);
const modeOption = new Option(
  '--mode <mode>',
  'list every tool, or only two that find and call the rest',
).choices(AGENT_MODES);
const nameLengthOption = new Option(
  '--max-name-length <number>',
  'the longest tool name it is given',
).argParser(parseNameLength);

export const changeAgents = <Result>(
  options: Common,
  change: (client: HostClient) => Promise<Result>,
): Promise<Result> => changeHome(options, 'agents.list', change);

async function warnOfUnknownToolsets(client: HostClient, name: string): Promise<void> {
  const agent = (await client.call('agents.list', {})).find((listed) => listed.name === name);
  for (const toolset of agent?.unknownToolsets ?? []) warn(say('access:unknownToolset', { toolset }).message);
}

function printAccess({ json }: Common, access: AgentAccess): void {
  if (json) printJson(access);
  else print(`URL:   ${access.url}\nToken: ${access.token}\n${say('access:shownOnce').message}`);
}

function printAgents({ json }: Common, agents: AgentView[]): void {
  const listed = agents.map(({ name, toolsets, mode, max_name_length, lastCallAt }) => {
    const last_call = lastCallAt === null ? null : new Date(lastCallAt).toISOString();
    return { name, toolsets, mode, max_name_length, last_call };
  });
  const rows = listed.map(({ name, toolsets, mode, last_call }) => [
    name,
    toolsets === null ? 'all' : toolsets.join(',') || 'none',
    mode,
    last_call ?? 'never',
  ]);
  if (json) printJson(listed);
  else if (rows.length === 0) print(say('access:none').message);
  else print(table([['AGENT', 'TOOLSETS', 'MODE', 'LAST CALL'], ...rows]));
}

export function addAgentCommands(program: Program): void {
  const agents = program.command('agents').description('say who may use the gateway');

  agents
    .command('add')
    .description('add an agent and show its token, once')
    .argument('<name>')
    .addOption(toolsetsOption)
    .addOption(modeOption)
    .addOption(nameLengthOption)
    .action((name, { toolsets, mode, maxNameLength }) =>
      changeAgents(program.opts(), async (client) => {
        const rights = { toolsets, mode, max_name_length: maxNameLength };
        printAccess(program.opts(), await client.call('agents.add', { name, ...rights }));
        await warnOfUnknownToolsets(client, name);
      }),
    );

  agents
    .command('list')
    .description('show each agent’s toolsets, mode and last call')
    .action(() =>
      withHost(program.opts(), async ({ client }) =>
        printAgents(program.opts(), await client.call('agents.list', {})),
      ),
    );

  agents
    .command('set')
    .description('change what an agent may use')
    .argument('<name>')
    .addOption(toolsetsOption)
    .addOption(new Option('--all-toolsets', 'every server, later ones too').conflicts('toolsets'))
    .addOption(modeOption)
    .addOption(nameLengthOption)
    .action((name, { toolsets, allToolsets, mode, maxNameLength }) =>
      changeAgents(program.opts(), async (client) => {
        const rights = { toolsets: allToolsets ? null : toolsets, mode, max_name_length: maxNameLength };
        await client.call('agents.update', { name, ...rights });
        await warnOfUnknownToolsets(client, name);
        const changed = (await client.call('agents.list', {})).filter((agent) => agent.name === name);
        printAgents(program.opts(), changed);
      }),
    );

  agents
    .command('token')
    .description('replace an agent’s token, and show the new one once')
    .argument('<name>')
    .action(async (name) => {
      const options = program.opts();
      printAccess(options, await changeAgents(options, (client) => client.call('agents.newToken', { name })));
    });

  agents
    .command('remove')
    .description('revoke an agent’s access at once')
    .argument('<name>')
    .action(async (name) => {
      await changeAgents(program.opts(), (client) => client.call('agents.remove', { name }));
      if (program.opts().json) printJson({ name, removed: true });
      else print(say('access:removed', { name }).message);
    });
}
