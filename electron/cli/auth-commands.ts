import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { HostClient } from '#shared/contract/client';
import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import { failWith, type Program } from './command';
import { failureFields, print, printJson, warn } from './output';
import { withHost } from './session';

const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Offers each line of stdin as the redirect, until the answered function is called. */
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

export function addAuthCommands(program: Program): void {
  program
    .command('login')
    .description('sign in to a server that has “auth: oauth”')
    .argument('<name>', 'a server of the config')
    .option('--no-browser', 'only print the address of the sign-in page')
    .action(async (name, { browser }) => {
      const options = program.opts();
      let stopReading: (() => void) | undefined;
      const failure = await withHost(options, ({ client }) =>
        client.call(
          'auth.signIn',
          // The browser is this terminal's to open: the host may have no display, or another one.
          { name, browser: false },
          {
            onProgress({ url }) {
              if (options.json) printJson({ event: 'authorize', url });
              else print(say('auth:login.invitation', { server: name, url }).message);
              stopReading = readRedirects(client, name);
              if (browser) openBrowser(url);
            },
          },
        ),
      ).finally(() => stopReading?.());
      if (options.json)
        printJson(failure ? { event: 'failed', ...failureFields(failure) } : { event: 'signed-in' });
      else if (!failure) print(say('auth:page.signedIn', { server: name }).message);
      if (failure) failWith(name, failure);
    });

  program
    .command('logout')
    .description('revoke and delete a server’s tokens')
    .argument('<name>', 'a server of the config, or one that was removed from it')
    .action(async (name) => {
      const options = program.opts();
      const revocation = await withHost(options, ({ client }) => client.call('auth.signOut', { name }));
      if (options.json) printJson({ event: 'signed-out', name, revocation });
      else print(say(`auth:signedOut.${revocation}`, { server: name }).message);
    });
}
