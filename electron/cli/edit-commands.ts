import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import type { EditEntry, Operation } from '#shared/edits';
import type { Program } from './command';
import { printSaved, warnAfterSaving } from './edit-output';
import { warn } from './output';
import { withHost } from './session';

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

export function addEditCommands(program: Program): void {
  const edit = (operation: Operation, done: string): Promise<void> =>
    withHost(program.opts(), async ({ client }) => {
      const { server } = operation;
      const saved = await client.call('config.edit', { operations: [operation] });
      await printSaved(client, program.opts(), saved, done, { server });
      await warnAfterSaving(client, saved, [server]);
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
    .option('--cwd <folder>', 'the folder to run it in, if not your home', (folder) => resolve(folder))
    .action(async (server, words, { url, header: headers, env, cwd }, self) => {
      const [command, ...args] = words;
      if ((url === undefined) === (command === undefined))
        self.error('error: give either --url URL, or -- and the command to run');
      if (url === undefined ? headers : (env ?? cwd))
        self.error('error: --header goes with --url; --env and --cwd go with a command');
      const given = { url, headers, command, args: args.length > 0 ? args : undefined, env, cwd };
      const entry: EditEntry = {};
      for (const [key, value] of Object.entries(given)) if (value !== undefined) entry[key] = value;
      await edit({ op: 'add', server, entry }, `Added ${server}`);
      const relative = cwd === undefined ? words.find(isPathFromHere) : undefined;
      if (relative !== undefined) warnOfRelative(relative, 'Set cwd, or use a full path.');
    });

  program
    .command('remove')
    .description('remove a server from the config')
    .argument('<name>', 'the server', parseName)
    .action((server) => edit({ op: 'remove', server }, `Removed ${server}`));

  for (const [verb, on] of [
    ['enable', true],
    ['disable', false],
  ] as const) {
    program
      .command(verb)
      .description(on ? 'turn a server on' : 'turn a server off, and keep its entry')
      .argument('<name>', 'the server', parseName)
      .action((server) =>
        withHost(program.opts(), async ({ client }) => {
          const { config } = await client.call('config.entry', { name: server });
          const operations: Operation[] =
            config?.enabled === on ? [] : [{ op: 'set', server, path: ['enabled'], value: on }];
          const saved = await client.call('config.edit', { operations });
          await printSaved(client, program.opts(), saved, `${on ? 'Enabled' : 'Disabled'} ${server}`, {
            server,
          });
        }),
      );
  }

  program
    .command('set')
    .description('set one key of a server')
    .argument('<name>', 'the server', parseName)
    .argument('<key>', 'dotted, such as tools.exclude or env.DEBUG')
    .argument('<value>', 'YAML, such as 30 or "[a, b]"; null removes the key')
    // A value may start with a dash.
    .allowUnknownOption()
    .action(async (server, key, value) => {
      const { setFromYaml } = await import('#core/editing/set-from-yaml');
      const operation = setFromYaml(server, key, value);
      await edit(operation, `${operation.op === 'set' ? 'Set' : 'Removed'} ${server}.${key}`);
      if (key === 'cwd' && /^\.\.?([/\\]|$)/.test(value)) warnOfRelative(value, 'Use a full path.');
    });

  program
    .command('undo')
    .description('undo the last edit, and keep hand edits made since')
    .action(() =>
      withHost(program.opts(), async ({ client }) => {
        const { undone, ...saved } = await client.call('config.undo', {});
        const done =
          undone.keys.length > 0 ? `Undid the change to ${undone.keys.join(', ')}` : 'Undid the last change';
        await printSaved(client, program.opts(), saved, done, { undone: undone.keys });
      }),
    );
}
