import { parseServerId } from '#shared/server-id';
import type { Program } from './command';
import { fileAt, printSaved } from './edit-output';
import { findServer, inProjectOption, withHostIn } from './workplace';

export function addAllowCommand(program: Program): void {
  program
    .command('allow')
    .description('let a server in a sandbox connect to more hosts, without a restart')
    .argument('<name>', 'a server of the config')
    .argument('<hosts...>', 'such as api.example.com, "*.example.com" or localhost:5432')
    .addOption(inProjectOption)
    .action((server, hosts, { project }) =>
      withHostIn(program.opts(), project, async ({ client }) => {
        const name = await findServer(client, server, project);
        const saved = await client.call('sandbox.allow', { name, hosts });
        const { path } = await fileAt(client, parseServerId(name).project ?? undefined);
        printSaved(path, program.opts(), saved, `Allowed ${hosts.join(', ')} for ${server}`, {
          server,
          hosts,
        });
      }),
    );
}
