import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Option } from '@commander-js/extra-typings';
import type { Invitation, SignInFlow } from '#shared/auth';
import { SIGN_IN_FLOWS } from '#shared/config-keys';
import type { HostClient } from '#shared/contract/client';
import { messageOf } from '#shared/errors';
import { yamlOf, type Failure, type Remedy } from '#shared/failure';
import { say } from '#shared/message';
import { parseServerId } from '#shared/server-id';
import { failWith, type Common, type Program } from './command';
import { failureFields, print, printJson, shellWord, warn } from './output';
import { withHost } from './with-host';
import { findServer, inProjectOption } from './workplace';

/** A sign-in that takes this long may have ended on the provider's own error page. */
const STUCK_AFTER_MS = 45_000;

const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Offers each line of stdin as the redirect, until the returned function is called. */
function readRedirects(client: HostClient, name: string): () => void {
  const lines = createInterface({ input: process.stdin }).on('line', (redirect) => {
    if (redirect.trim() === '') return;
    client.call('auth.paste', { name, redirect }).catch((error: unknown) => warn(messageOf(error)));
  });
  return () => {
    lines.close();
    process.stdin.destroy();
  };
}

// Not the `open` package: it declares `__dirname`, which the build declares too. None of these runs a shell.
function openBrowser(url: string): void {
  const [command, ...args] = OPENERS[process.platform] ?? ['xdg-open'];
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    // The address has been printed, so a machine with no browser loses nothing.
    .on('error', () => undefined)
    .unref();
}

function commandFor(id: string, remedy: Remedy, { config }: Common): string {
  const file = config === undefined ? [] : ['--config', config];
  const { name, project } = parseServerId(id);
  const place = project === null ? [] : ['--project', project];
  return ['talaria', ...file, 'set', ...place, name, remedy.key, yamlOf(remedy)].map(shellWord).join(' ');
}

function offer(name: string, remedies: Remedy[], options: Common): void {
  for (const remedy of remedies) warn(`  ${remedy.label.message}:\n    ${commandFor(name, remedy, options)}`);
}

/** Shows where to sign in, and helps until the returned function is called. */
function invite(
  client: HostClient,
  name: string,
  { url, code, remedies }: Invitation,
  options: Common,
): () => void {
  if (options.json) printJson({ event: 'authorize', url, user_code: code ?? undefined });
  else if (code === null) print(say('auth:login.invitation', { server: name, url }).message);
  else print(say('auth:login.code', { server: name, url, code }).message);
  if (code !== null) return () => undefined;
  const stopReading = readRedirects(client, name);
  const stuck = setTimeout(() => {
    if (remedies.length > 0) warn(say('auth:login.stuck').message);
    offer(name, remedies, options);
  }, STUCK_AFTER_MS);
  return () => {
    clearTimeout(stuck);
    stopReading();
  };
}

function printFailure(name: string, failure: Failure, options: Common): void {
  const { remedies = [] } = failure;
  const settings = remedies.map((remedy) => ({
    key: remedy.key,
    value: remedy.value,
    command: commandFor(name, remedy, options),
  }));
  if (options.json) printJson({ event: 'failed', ...failureFields(failure), remedies: settings });
  failWith(name, failure);
  offer(name, remedies, options);
}

async function logIn(
  client: HostClient,
  name: string,
  options: Common & { browser: boolean; flow?: SignInFlow },
): Promise<void> {
  let stopHelping: (() => void) | undefined;
  const lines = [say('auth:page.signedIn', { server: name })];
  const failure = await client
    .call(
      'auth.signIn',
      // The browser is this terminal's to open: the host may have no display, or another one.
      { name, browser: false, flow: options.flow },
      {
        onProgress(invitation) {
          stopHelping = invite(client, name, invitation, options);
          if (invitation.turnsOnOAuth) lines.push(say('auth:login.turnedOn'));
          if (options.browser && invitation.code === null) openBrowser(invitation.url);
        },
      },
    )
    .finally(() => stopHelping?.());
  if (failure) printFailure(name, failure, options);
  else if (options.json) printJson({ event: 'signed-in' });
  else for (const { message } of lines) print(message);
}

export function addAuthCommands(program: Program): void {
  program
    .command('login')
    .description('sign in to a remote server with OAuth')
    .argument('<name>', 'a server of the config')
    .option('--no-browser', 'only print the address of the sign-in page')
    .addOption(
      new Option('--flow <flow>', 'device: enter a code on any device (default: oauth.flow)').choices(
        SIGN_IN_FLOWS,
      ),
    )
    .addOption(inProjectOption)
    .action((name, { browser, flow, project }) =>
      withHost(program.opts(), async ({ client }) =>
        logIn(client, await findServer(client, name, project), { ...program.opts(), browser, flow }),
      ),
    );

  program
    .command('logout')
    .description('revoke and delete a server’s tokens')
    .argument('<name>', 'a server of the config, or one that was removed from it')
    .addOption(inProjectOption)
    .action(async (name, { project }) => {
      const options = program.opts();
      const revocation = await withHost(options, async ({ client }) =>
        client.call('auth.signOut', { name: await findServer(client, name, project) }),
      );
      if (options.json) printJson({ event: 'signed-out', name, revocation });
      else print(say(`auth:signedOut.${revocation}`, { server: name }).message);
    });
}
