import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { viewOf } from '#core/host/state/server-view';
import { createLocalHost } from '#node/host/local-host';
import { createMachine } from './cli';
import { browse, startProvider } from './oauth-provider';
import { startProtectedServer } from './protected-server';

/** A provider, a protected server named `notes`, and a machine that has it in its config and uses the file store. */
export async function protectedSetup({ entry = {}, env = {}, ...options } = {}) {
  const provider = await startProvider(options);
  const server = await startProtectedServer(provider);
  const machine = createMachine(
    { notes: { ...server.entry, ...entry } },
    { TALARIA_TOKEN_STORE: 'file', ...env },
  );
  const tokenFile = (suffix = 'json') => join(machine.hermesHome, 'mcp-tokens', `notes.${suffix}`);
  const stored = (suffix) => JSON.parse(readFileSync(tokenFile(suffix), 'utf8'));
  return { provider, server, machine, tokenFile, stored };
}

/** A host in this process, whose browser only notes what it is asked to open. */
export async function openHost(machine, { isWindowOpen = false } = {}) {
  const opened = [];
  const browser = { open: async (url) => void opened.push(url), isWindowOpen: () => isWindowOpen };
  const local = await createLocalHost(machine.home, machine.env, { mode: 'desktop' }, { browser });
  onTestFinished(() => local.stop());
  local.core.start();
  const client = local.client();
  const view = (name = 'notes') => viewOf(local.core.fleet.get(name), local.core);
  const reaches = (state, name = 'notes') => expect.poll(() => view(name).status).toMatchObject({ state });

  /** Starts a sign-in, and resolves when it waits for the browser or has failed. */
  const begin = (name = 'notes') =>
    new Promise((resolve, reject) => {
      const onProgress = ({ url }) => resolve({ url, outcome });
      const outcome = client.call('auth.signIn', { name, browser: false }, { onProgress });
      outcome.then((failure) => resolve({ failure }), reject);
    });

  async function signIn(name = 'notes') {
    const { url, outcome, failure } = await begin(name);
    expect(failure).toBeUndefined();
    await browse(url);
    expect(await outcome).toBeNull();
    await reaches('connected', name);
    return new URL(url);
  }

  async function call(tool = 'read') {
    const { json } = await client.call('tools.call', { name: `mcp_notes_${tool}`, argumentsJson: '{}' });
    return JSON.parse(json).content[0].text;
  }

  const events = async () =>
    (await client.call('activity.list', { kinds: ['auth'] })).map(({ event }) => event);
  return { ...local, client, opened, view, reaches, begin, signIn, call, events };
}
