import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { expandHome } from '#core/config/locate';
import { realFolder } from '#core/projects/project-folder';
import { AGENT_MODES, NAME_LENGTHS, type AgentAccess, type AgentView, type Rights } from '#shared/agents';
import type { HostClient } from '#shared/contract/client';
import { say } from '#shared/message';
import type { Common, Program } from './command';
import { print, printJson, table, warn } from './output';
import { changeHome, withHost } from './with-host';

/** A list with commas between, in an option that may be repeated. */
const listOf =
  (what: string, read = (item: string): string => item) =>
  (text: string, earlier: string[] | undefined): string[] => {
    const items = text.split(',').map((item) => item.trim());
    if (items.includes('')) throw new InvalidArgumentError(`Give ${what}, separated by commas.`);
    return [...new Set([...(earlier ?? []), ...items.map(read)])];
  };

function parseProject(text: string): string {
  // After a comma, a shell leaves `~` as it is.
  const folder = realFolder(expandHome(text, homedir()));
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new InvalidArgumentError(`${folder} is not a folder.`);
}

function parseNameLength(text: string): number {
  const { least, most } = NAME_LENGTHS;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
}

const toolsetsOption = new Option('--toolsets <names>', 'only these servers, separated by commas').argParser(
  listOf('the names of servers'),
);
const modeOption = new Option(
  '--mode <mode>',
  'all lists every tool. search lists only those that find and call the rest, which saves context but hides ' +
    'real tool names from the app’s own permission rules: one “always allow” of mcp_talaria_call_tool opens ' +
    'every tool, so limit it here with --allow, --deny or --read-only',
).choices(AGENT_MODES);
const nameLengthOption = new Option(
  '--max-name-length <number>',
  'the longest tool name it is given',
).argParser(parseNameLength);
const allowOption = new Option(
  '--allow <globs>',
  'only tools whose prefixed names match one of these',
).argParser(listOf('globs'));
const denyOption = new Option(
  '--deny <globs>',
  'never tools whose prefixed names match; it wins over --allow',
).argParser(listOf('globs'));
const projectsOption = new Option('--projects <folders>', 'the folders that it may work in').argParser(
  listOf('folders', parseProject),
);
const readOnlyOption = new Option('--read-only', 'only tools that their server marks read-only');

export const changeAgents = <Result>(
  options: Common,
  change: (client: HostClient) => Promise<Result>,
): Promise<Result> => changeHome(options, 'agents.list', change);

/** Every name that a rule is tried on starts with `mcp_`. */
function mayMatchPrefixed(rule: string): boolean {
  const wildcard = rule.search(/[*?[]/);
  return rule.startsWith('mcp_') || (wildcard >= 0 && 'mcp_'.startsWith(rule.slice(0, wildcard)));
}

async function warnOfIdleRules(client: HostClient, name: string): Promise<void> {
  const agent = (await client.call('agents.list', {})).find((listed) => listed.name === name);
  for (const toolset of agent?.unknownToolsets ?? []) warn(say('access:unknownToolset', { toolset }).message);
  for (const rule of [...(agent?.allow ?? []), ...(agent?.deny ?? [])])
    if (!mayMatchPrefixed(rule)) warn(say('access:unprefixedRule', { rule }).message);
}

function printAccess({ json }: Common, access: AgentAccess): void {
  const remote = (access.remote_urls ?? []).map(
    (url) => `       ${url} (from other machines, not encrypted)\n`,
  );
  if (json) printJson(access);
  else
    print(
      `URL:   ${access.url}\n${remote.join('')}Token: ${access.token}\n${say('access:shownOnce').message}`,
    );
}

function describeLimits({
  allow,
  deny,
  projects,
  read_only,
}: Pick<Rights, 'allow' | 'deny' | 'projects' | 'read_only'>): string {
  const limits = [
    read_only && 'read-only',
    allow && `allow ${allow.join(',') || 'nothing'}`,
    deny.length > 0 && `deny ${deny.join(',')}`,
    projects.length > 0 && `in ${projects.join(',')}`,
  ];
  return limits.filter(Boolean).join('; ') || 'none';
}

function printAgents({ json }: Common, agents: AgentView[]): void {
  const listed = agents.map(
    ({ name, toolsets, mode, max_name_length, allow, deny, projects, read_only, lastCallAt }) => {
      const last_call = lastCallAt === null ? null : new Date(lastCallAt).toISOString();
      return { name, toolsets, mode, max_name_length, allow, deny, projects, read_only, last_call };
    },
  );
  const rows = listed.map(({ name, toolsets, mode, last_call, ...rights }) => [
    name,
    toolsets === null ? 'all' : toolsets.join(',') || 'none',
    mode,
    last_call ?? 'never',
    describeLimits(rights),
  ]);
  if (json) printJson(listed);
  else if (rows.length === 0) print(say('access:none').message);
  else print(table([['AGENT', 'TOOLSETS', 'MODE', 'LAST CALL', 'LIMITS'], ...rows]));
}

export function addAgentCommands(program: Program): void {
  const agents = program.command('agents').description('say who may use the gateway');

  agents
    .command('add')
    .description('add an agent and show its token, once')
    .argument('<name>')
    .addOption(toolsetsOption)
    .addOption(allowOption)
    .addOption(denyOption)
    .addOption(projectsOption)
    .addOption(readOnlyOption)
    .addOption(modeOption)
    .addOption(nameLengthOption)
    .action((name, { maxNameLength, readOnly, ...given }) =>
      changeAgents(program.opts(), async (client) => {
        const rights = { ...given, max_name_length: maxNameLength, read_only: readOnly };
        printAccess(program.opts(), await client.call('agents.add', { name, ...rights }));
        await warnOfIdleRules(client, name);
      }),
    );

  agents
    .command('list')
    .description('show each agent’s toolsets, mode, last call and limits')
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
    .addOption(allowOption)
    .addOption(denyOption)
    .addOption(projectsOption)
    .addOption(readOnlyOption)
    .addOption(new Option('--allow-all', 'lift --allow').conflicts('allow'))
    .addOption(new Option('--deny-none', 'lift --deny').conflicts('deny'))
    .addOption(new Option('--clear-projects', 'lift --projects').conflicts('projects'))
    .addOption(new Option('--read-write', 'lift --read-only').conflicts('readOnly'))
    .addOption(modeOption)
    .addOption(nameLengthOption)
    .action((name, given) =>
      changeAgents(program.opts(), async (client) => {
        const rights = {
          toolsets: given.allToolsets ? null : given.toolsets,
          allow: given.allowAll ? null : given.allow,
          deny: given.denyNone ? [] : given.deny,
          projects: given.clearProjects ? [] : given.projects,
          read_only: given.readWrite ? false : given.readOnly,
          mode: given.mode,
          max_name_length: given.maxNameLength,
        };
        await client.call('agents.update', { name, ...rights });
        await warnOfIdleRules(client, name);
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
