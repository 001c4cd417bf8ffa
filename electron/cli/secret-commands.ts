import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isAbout, TalariaError } from '#shared/errors';
import type { SecretChange, SecretPlace } from '#shared/secrets';
import type { Program } from './command';
import { counted, print, printJson, table, warn } from './output';
import { withHost, withRunningHost, type CommandHost } from './with-host';

const PLACES: Record<SecretPlace, string> = { keychain: 'the keychain', 'env-file': '.env' };
const OR_ENV_FILE = 'To use the .env beside the config instead, add --dotenv.';
// The option is not `--env-file`, which Node takes for its own even after the script's name.
const ENV_FILE_HELP = 'use the .env beside the config, not the keychain';

async function readValue(name: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, '');
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const prompt = createInterface({ input: process.stdin, output: unseen, terminal: true });
  process.stderr.write(`Value for ${name} (not shown): `);
  try {
    return await prompt.question('');
  } finally {
    prompt.close();
    warn('');
  }
}

function offerEnvFile(error: unknown): never {
  throw isAbout('keychain', error) ? new Error(`${error.message} ${OR_ENV_FILE}`, { cause: error }) : error;
}

/** The keychain serves every config, so a host that runs another one has servers to reload too. */
async function reloadOtherHost({ temporary }: CommandHost): Promise<void> {
  if (!temporary) return;
  await withRunningHost({}, ({ client }) => client.call('config.reload', {})).catch((error: unknown) => {
    if (!(error instanceof TalariaError && error.code === 'unavailable')) throw error;
  });
}

export function addSecretCommands(program: Program): void {
  const secret = program.command('secret').description('keep the values of ${NAME} in the keychain');

  function report({ notes, ...change }: SecretChange, done: string): void {
    if (program.opts().json) printJson(change);
    else print(change.servers.length > 0 ? `${done} It is used by ${change.servers.join(', ')}.` : done);
    for (const { message } of notes) warn(message);
  }

  secret
    .command('set')
    .description('store or replace a value, which is read from stdin')
    .argument('<name>', 'as in ${NAME}')
    .option('--dotenv', ENV_FILE_HELP)
    .action(async (name, { dotenv }) => {
      const value = await readValue(name);
      await withHost(program.opts(), async (session) => {
        const place = dotenv ? 'env-file' : 'keychain';
        const change = await session.client.call('secrets.set', { name, value, place }).catch(offerEnvFile);
        await reloadOtherHost(session);
        report(change, `Stored ${name} in ${PLACES[place]}.`);
      });
    });

  secret
    .command('remove')
    .description('remove a value from the keychain')
    .argument('<name>')
    .action((name) =>
      withHost(program.opts(), async (session) => {
        const change = await session.client.call('secrets.remove', { name });
        await reloadOtherHost(session);
        report(change, `Removed ${name} from the keychain.`);
      }),
    );

  secret
    .command('list')
    .description('list the names in the keychain, and the secrets that are written in the config')
    .argument('[name]', 'only this one')
    .action((only) =>
      withHost(program.opts(), async ({ client }) => {
        const { stored, literal } = await client.call('secrets.overview', {});
        const secrets = stored.filter(({ name }) => name === (only ?? name));
        if (program.opts().json) {
          printJson({ secrets, literal });
          return;
        }
        const rows = secrets.map(({ name, servers }) => [name, servers.join(', ')]);
        print(
          rows.length > 0
            ? table([['NAME', 'USED BY'], ...rows])
            : 'No secret is in the keychain. Add one: talaria secret set NAME',
        );
        if (literal.length === 0) return;
        print(`\nIn plain text in the config (to mend that, run: talaria secret move):`);
        print(table(literal.map(({ server, key, name }) => [server, key, name])));
      }),
    );

  async function mark(server: string, name: string | undefined, isSecret: boolean | null): Promise<void> {
    await withHost(program.opts(), async ({ client }) => {
      if (name !== undefined) await client.call('secrets.mark', { server, name, secret: isSecret });
      const values = await client.call('secrets.values', { server });
      if (program.opts().json) {
        printJson({ server, values });
        return;
      }
      const rows = values.map((value) => [
        value.name,
        value.key,
        `${value.secret ? 'secret' : 'plain'}${value.marked ? ' (marked)' : ''}`,
      ]);
      print(rows.length > 0 ? table([['NAME', 'IN', 'TAKEN FOR'], ...rows]) : `${server} has no values.`);
      if (name !== undefined && isSecret) warn('To take it out of the config, run: talaria secret move');
    });
  }

  secret
    .command('mark')
    .description('say that a value in a server’s entry is a secret, or is not')
    .argument('<server>')
    .argument('[name]', 'a variable, a header, an option without its dashes, or url; none lists them')
    .option('--plain', 'it is not a secret')
    .action((server, name, { plain }) => mark(server, name, !plain));

  secret
    .command('unmark')
    .description('let Talaria judge a value again')
    .argument('<server>')
    .argument('<name>')
    .action((server, name) => mark(server, name, null));

  secret
    .command('move')
    .description('replace each secret written in the config by a ${NAME}')
    .option('--purge', 'take them out of the config’s backups too')
    .option('--dotenv', ENV_FILE_HELP)
    .action(({ purge = false, dotenv }) =>
      withHost(program.opts(), async ({ client }) => {
        const outcome = await client.call('secrets.moveOut', { purge, place: dotenv && 'env-file' });
        if (outcome.kind === 'no-keychain')
          return offerEnvFile(new TalariaError('unavailable', outcome.reason));
        const { kept, purged } = outcome;
        if (program.opts().json) {
          printJson({ moved: kept, purged });
          return;
        }
        for (const { name, place } of kept) print(`${name} is now in ${PLACES[place]}.`);
        print(
          kept.length > 0
            ? `Moved ${counted(kept.length, 'secret')}.`
            : 'The config has no secret in plain text.',
        );
        if (kept.length > 0 && !purged)
          warn('Backups of the config still hold them. To mend that, run: talaria secret move --purge');
      }),
    );
}
