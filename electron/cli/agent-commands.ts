import type { Program } from './command';
import { print, printJson } from './output';
import { withHost } from './session';

export function addAgentCommands(program: Program): void {
  const agents = program.command('agents').description('say who may use the gateway');

  agents
    .command('add')
    .description('add an agent and show its token, once')
    .argument('<name>')
    .option('--toolsets <names>', 'only these servers, separated by commas', (names) => names.split(','))
    .action(async (name, { toolsets }) => {
      const added = await withHost(program.opts(), ({ client }) =>
        client.call('agents.add', { name, toolsets }),
      );
      if (program.opts().json) printJson(added);
      else print(`URL:   ${added.url}\nToken: ${added.token}`);
    });
}
