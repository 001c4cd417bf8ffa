import type { HeldTool } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { parseServerId } from '#shared/server-id';
import type { Program } from './command';
import { fileAt, printSaved } from './edit-output';
import { print, printJson } from './output';
import { findServer, inProjectOption, withHostIn } from './workplace';

function describe({ before, after }: HeldTool): string {
  const was =
    before && before.description !== after.description ? [`  was: ${before.description ?? ''}`] : [];
  return [
    `Approved ${after.name} (${before ? 'changed' : 'new'})`,
    ...was,
    `  now: ${after.description ?? ''}`,
  ].join('\n');
}

export function addPermissionCommands(program: Program): void {
  addApproveCommand(program);
  addAllowCommand(program);
}

function addApproveCommand(program: Program): void {
  program
    .command('approve')
    .description('release a server’s held command, or else its tools that are held as new or changed')
    .argument('<name>', 'a server of the config')
    .argument('[tool]', 'one tool, by its original or its prefixed name; all of them by default')
    .addOption(inProjectOption)
    .action((name, tool, { project }) =>
      withHostIn(program.opts(), project, async ({ client, temporary, place }) => {
        const id = await findServer(client, name, project);
        const command = tool === undefined ? await client.call('approvals.heldCommand', { name: id }) : null;
        if (command) {
          await client.call('approvals.releaseCommand', { name: id, pin: command.pin });
          if (program.opts().json) printJson({ name, approved: [], command: command.lines });
          else print([`Approved the command of ${name}:`, ...command.lines].join('\n  '));
          return;
        }
        if (temporary) await client.call('catalog.complete', { ...place, server: id });
        const catalog = await client.call('catalog.list', { ...place, server: id });
        const original = catalog.find((listed) => listed.name === tool)?.definition.name ?? tool;
        const held = await client.call('approvals.held', { name: id });
        const chosen = held.filter(({ after }) => original === undefined || after.name === original);
        if (tool !== undefined && chosen.length === 0) {
          throw new TalariaError('not-found', say('errors:notHeld', { server: name, tool }));
        }
        await client.call('approvals.release', { name: id, pins: chosen.map(({ pin }) => pin) });
        if (program.opts().json) printJson({ name, approved: chosen.map(({ after }) => after.name) });
        else print(chosen.length > 0 ? chosen.map(describe).join('\n') : `No tool of ${name} is held.`);
      }),
    );
}

function addAllowCommand(program: Program): void {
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
