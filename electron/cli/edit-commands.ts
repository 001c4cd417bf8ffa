import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { realFolder } from '#core/projects/project-folder';
import { isInside } from '#core/base/paths';
import { SCOPES } from '#shared/config-keys';
import type { EditEntry, Operation } from '#shared/edits';
import type { ProjectView } from '#shared/projects';
import { parseServerId, serverId } from '#shared/server-id';
import type { Program } from './command';
import { fileAt, pointToOtherFile, printSaved, warnAfterSaving } from './edit-output';
import { warn } from './output';
import { inFileOption, requireScopeFits, scopeOption, warnIfUntrusted } from './project-option';
import { withHost } from './with-host';

type Pairs = Record<string, string>;

const pairsSplitAt =
  (separator: RegExp, example: string) =>
  (text: string, earlier: Pairs | undefined): Pairs => {
    const match = separator.exec(text);
    if (!match?.index) throw new InvalidArgumentError(`Write it as ${example}.`);
    return { ...earlier, [text.slice(0, match.index)]: text.slice(match.index + match[0].length) };
  };

function parseName(name: string): string {
  if (name.trim() === '') throw new InvalidArgumentError('A server needs a name.');
  return name;
}

const isPathFromHere = (word: string): boolean =>
  /[./\\]/.test(word) && !isAbsolute(word) && existsSync(word);

function warnOfRelative(path: string, advice: string): void {
  warn(`Servers start in your home folder, where ${path} means something else. ${advice}`);
}

/** A project's file is read on other machines too, so a folder inside the project is named from there. */
function cwdFor(cwd: string, project: ProjectView | null): string {
  return project && isInside(realFolder(cwd), project.path)
    ? relative(project.path, realFolder(cwd)) || '.'
    : cwd;
}

export function addEditCommands(program: Program): void {
  const edit = (
    folder: string | undefined,
    done: string,
    plan: (project: ProjectView | null) => Operation,
  ): Promise<void> =>
    withHost(program.opts(), async ({ client }) => {
      const { project } = await fileAt(client, folder);
      const operation = plan(project);
      const { server } = operation;
      const operations = [{ ...operation, server: serverId(server, project?.path ?? null) }];
      // A name that is an id finds its project's file by itself.
      const file = await fileAt(client, folder ?? parseServerId(server).project ?? undefined);
      const saved = await client
        .call('config.edit', { operations })
        .catch(pointToOtherFile(client, server, project));
      printSaved(file.path, program.opts(), saved, done, { server });
      await warnAfterSaving(client, saved, [server], file.project);
    });

  program
    .command('add')
    .description('add a server to the config')
    .usage('<name> --url <url> | <name> -- <command> [args...]')
    .showHelpAfterError('Write: talaria add NAME -- COMMAND ARG…, or talaria add NAME --url URL')
    .argument('<name>', 'what to call it', (name) => parseName(name).trim())
    .argument('[command...]', 'the program to run and its arguments, after --')
    .option('--url <url>', 'the address of a remote server')
    .option('--header <header>', 'a header to send; repeat for more', pairsSplitAt(/: */, '"Name: value"'))
    .option('--env <variable>', 'a variable to set; repeat for more', pairsSplitAt(/=/, 'NAME=value'))
    .option('--cwd <folder>', 'the folder to run it in, if not your home or its project', (folder) =>
      resolve(folder),
    )
    .addOption(scopeOption)
    .addOption(inFileOption)
    .action(async (server, words, { url, header: headers, env, cwd, scope, project: folder }, self) => {
      requireScopeFits(scope, folder, self);
      const [command, ...args] = words;
      if ((url === undefined) === (command === undefined))
        self.error('error: give either --url URL, or -- and the command to run');
      if (url === undefined ? headers : (env ?? cwd))
        self.error('error: --header goes with --url; --env and --cwd go with a command');
      await edit(folder, `Added ${server}`, (project) => {
        const local = {
          command,
          args: args.length > 0 ? args : undefined,
          env,
          cwd: cwd && cwdFor(cwd, project),
        };
        const entry: EditEntry = {};
        for (const [key, value] of Object.entries({ url, headers, ...local, scope }))
          if (value !== undefined) entry[key] = value;
        return { op: 'add', server, entry };
      });
      const misplaced = SCOPES.find((one) => ` ${args.join(' ')} `.includes(` --scope ${one} `));
      if (misplaced && !scope)
        warn(
          `“--scope ${misplaced}” came after --, so it is an argument of ${command}. Talaria’s options go before --.`,
        );
      const startsAtHome = (cwd ?? folder) === undefined && (scope ?? 'machine') === 'machine';
      const fromHere = startsAtHome ? words.find(isPathFromHere) : undefined;
      if (fromHere !== undefined) warnOfRelative(fromHere, 'Set cwd, or use a full path.');
    });

  program
    .command('remove')
    .description('remove a server from the config')
    .argument('<name>', 'the server', parseName)
    .addOption(inFileOption)
    .action((server, { project }) => edit(project, `Removed ${server}`, () => ({ op: 'remove', server })));

  for (const [verb, on] of [
    ['enable', true],
    ['disable', false],
  ] as const) {
    program
      .command(verb)
      .description(on ? 'turn a server on' : 'turn a server off, and keep its entry')
      .argument('<name>', 'the server', parseName)
      .addOption(inFileOption)
      .action((server, { project: folder }) =>
        withHost(program.opts(), async ({ client }) => {
          const { project } = await fileAt(client, folder);
          const id = serverId(server, project?.path ?? null);
          const { config } = await client
            .call('config.entry', { name: id })
            .catch(pointToOtherFile(client, server, project));
          const operations: Operation[] =
            config?.enabled === on ? [] : [{ op: 'set', server: id, path: ['enabled'], value: on }];
          const saved = await client.call('config.edit', { operations });
          const { path } = await fileAt(client, saved.project ?? folder);
          printSaved(path, program.opts(), saved, `${on ? 'Enabled' : 'Disabled'} ${server}`, { server });
          if (on) warnIfUntrusted(project);
        }),
      );
  }

  program
    .command('set')
    .description('set one key of a server')
    .argument('<name>', 'the server', parseName)
    .argument('<key>', 'dotted, such as tools.exclude or env.DEBUG')
    .argument('<value>', 'YAML, such as 30 or "[a, b]"; null removes the key')
    .addOption(inFileOption)
    // A value may start with a dash.
    .allowUnknownOption()
    .action(async (server, key, value, { project }) => {
      // Loaded late, because it brings the YAML parser.
      const { setFromYaml } = await import('#core/editing/set-from-yaml');
      const operation = setFromYaml(server, key, value);
      await edit(project, `${operation.op === 'set' ? 'Set' : 'Removed'} ${server}.${key}`, () => operation);
      if (key === 'cwd' && project === undefined && /^\.\.?([/\\]|$)/.test(value))
        warnOfRelative(value, 'Use a full path.');
    });

  program
    .command('undo')
    .description('undo the last edit, and keep hand edits made since')
    .addOption(inFileOption)
    .action(({ project }) =>
      withHost(program.opts(), async ({ client }) => {
        const { path, project: before } = await fileAt(client, project);
        const { undone, ...saved } = await client.call('config.undo', { project });
        const done =
          undone.keys.length > 0 ? `Undid the change to ${undone.keys.join(', ')}` : 'Undid the last change';
        printSaved(path, program.opts(), saved, done, { undone: undone.keys });
        await warnAfterSaving(client, saved, [], before);
      }),
    );
}
