import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connectToHost } from '#node/sockets/control-socket';
import { startBentProvider } from '../../support/bent-provider';
import { CLI, createMachine } from '../../support/cli';
import { filesHolding } from '../../support/files-holding';
import { startKeyring } from '../../support/keyring';
import { authorize, browse } from '../../support/oauth-provider';
import { protectedSetup } from '../../support/signing-in';

/** Runs `talaria login` until it prints where to sign in. */
async function startLogin(machine, flags = ['--no-browser']) {
  const command = machine.start(['login', 'notes', '--json', ...flags]);
  const login = { ...command, events: [], stderr: '' };
  createInterface({ input: command.child.stdout }).on('line', (line) => login.events.push(JSON.parse(line)));
  command.child.stderr.on('data', (chunk) => (login.stderr += chunk));
  await expect.poll(() => login.events[0], { timeout: 45_000 }).toMatchObject({ event: 'authorize' });
  return Object.assign(login, { url: login.events[0].url });
}

async function logIn(machine) {
  const login = await startLogin(machine);
  await browse(login.url);
  expect(await login.exited).toBe(0);
  return login;
}

const read = async (machine) => (await machine.call('mcp_notes_read')).content[0].text;

describe('talaria login', () => {
  it('works with no host, and later commands need no sign-in until logout', async () => {
    const { provider, machine } = await protectedSetup();
    expect(await machine.json('test', 'notes')).toMatchObject({ ok: false, cause: 'sign-in-needed' });
    const { events, url } = await logIn(machine);
    expect(events).toEqual([{ event: 'authorize', url }, { event: 'signed-in' }]);
    expect(await read(machine)).toBe('the notes');
    expect(await machine.json('logout', 'notes')).toMatchObject({
      event: 'signed-out',
      revocation: 'revoked',
    });
    expect(await provider.isGrantAlive()).toBe(false);
  });

  it('leaves tokens that logout deletes even after the server was removed', async () => {
    const { provider, machine } = await protectedSetup();
    await logIn(machine);
    await machine.json('remove', 'notes');
    expect(await machine.json('logout', 'notes')).toMatchObject({ revocation: 'not-asked' });
    expect(filesHolding(machine.hermesHome, [provider.issued[0].refresh_token])).toEqual([]);
  });

  it('connects the running host, and takes the redirect on stdin', async () => {
    const { machine } = await protectedSetup();
    await machine.serve();
    expect(await machine.status('notes')).toMatchObject({ state: 'needs-auth' });
    const login = await startLogin(machine);
    login.child.stdin.write(`http://127.0.0.1/callback?code=a&state=b\n`);
    await expect.poll(() => login.stderr).toContain('still waiting');
    login.child.stdin.write(`${await authorize(login.url)}\n`);
    expect(await login.exited).toBe(0);
    await expect.poll(() => machine.status('notes')).toMatchObject({ state: 'connected' });
  });

  it('ends the running host’s sign-in when it is interrupted', async () => {
    const { machine } = await protectedSetup();
    await machine.serve();
    const login = await startLogin(machine);
    await login.stop('SIGINT');
    const callback = new URL(login.url).searchParams.get('redirect_uri');
    await expect
      .poll(() =>
        fetch(callback).then(
          () => 'open',
          () => 'closed',
        ),
      )
      .toBe('closed');
  });

  it('exits 1 with the next step when consent is denied', async () => {
    const { provider, machine } = await protectedSetup();
    provider.denies = 'No thanks';
    const login = await startLogin(machine);
    await browse(login.url);
    expect(await login.exited).toBe(1);
    expect(login.events[1]).toMatchObject({ event: 'failed', cause: 'consent-denied' });
    expect(login.stderr).toContain('Sign in again and allow access.');
  });

  it('signs in with a code, and turns OAuth on for an entry as other apps write it', async () => {
    const { provider, machine } = await protectedSetup({
      device: true,
      entry: { auth: undefined, transport: 'http' },
    });
    const login = await startLogin(machine, ['--flow', 'device']);
    await provider.approve(login.events[0].user_code);
    expect(await login.exited).toBe(0);
    expect(await read(machine)).toBe('the notes');
  });

  it.runIf(process.platform !== 'win32')('prints a command that gets past a refusal', async () => {
    const mock = await startBentProvider();
    mock.metadata = { issuer: 'https://sibling.invalid/{tenant}' };
    const name = "Ada's notes";
    const machine = createMachine({ [name]: { url: mock.url } }, { TALARIA_TOKEN_STORE: 'file' });
    const { code, stdout, stderr } = await machine.run(['login', name, '--no-browser', '--json']);
    const [{ command, ...setting }] = JSON.parse(stdout).remedies;
    expect([code, setting]).toEqual([1, { key: 'oauth.issuer', value: mock.metadata.issuer }]);
    expect(stderr).toContain(command);
    execSync(command.replace('talaria', `"${process.execPath}" "${CLI}"`), { env: machine.env });
    expect((await machine.json('check')).servers[name].oauth.issuer).toBe(mock.metadata.issuer);
  });

  it('gives a project’s own server a sign-in of its own, and edits only that project’s file', async () => {
    const { server, machine } = await protectedSetup();
    const project = join(machine.folder, 'shop');
    mkdirSync(project);
    await machine.json('add', 'notes', '--url', server.url, '--project', project);
    const before = readFileSync(machine.configPath, 'utf8');
    const login = await startLogin(machine, ['--no-browser', '--project', project]);
    await browse(login.url);
    expect(await login.exited).toBe(0);
    expect(readFileSync(join(project, '.talaria.yaml'), 'utf8')).toContain('auth: oauth');
    expect(readFileSync(machine.configPath, 'utf8')).toBe(before);
    expect((await machine.json('logout', 'notes')).revocation).toBe('not-signed-in');
    expect((await machine.json('logout', 'notes', '--project', project)).revocation).toBe('revoked');
  });

  it('asks for a scope that an earlier command found missing', async () => {
    const { machine } = await protectedSetup();
    await logIn(machine);
    expect(await machine.call('mcp_notes_write')).toMatchObject({ isError: true });
    await logIn(machine);
    expect((await machine.call('mcp_notes_write')).content[0].text).toBe('written');
  });

  it.runIf(process.platform === 'linux')('opens the browser unless told not to', async () => {
    const bin = mkdtempSync(join(tmpdir(), 'bin-'));
    const opened = join(bin, 'opened');
    writeFileSync(join(bin, 'xdg-open'), `#!/bin/sh\necho "$1" >> "${opened}"\n`, { mode: 0o755 });
    const { machine } = await protectedSetup({ env: { PATH: bin + delimiter + process.env.PATH } });
    await logIn(machine);
    const { url } = await startLogin(machine, []);
    await expect.poll(() => readFileSync(opened, 'utf8')).toBe(`${url}\n`);
  });

  it('names a token store that does not exist', async () => {
    const { machine } = await protectedSetup({ env: { TALARIA_TOKEN_STORE: 'files' } });
    expect(await machine.run(['login', 'notes', '--no-browser'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('TALARIA_TOKEN_STORE is “files”'),
    });
  });
});

it('keeps a grant alive across 50 rotations by two processes that share the file store', async () => {
  const { provider, machine } = await protectedSetup();
  await logIn(machine);
  const twin = createMachine({}, { TALARIA_TOKEN_STORE: 'file', HERMES_HOME: machine.hermesHome });
  const clients = [];
  for (const each of [machine, twin]) {
    await each.serve();
    const session = await connectToHost(each.home);
    onTestFinished(session.close);
    clients.push(session.client);
  }
  for (let rotation = 1; rotation <= 50; rotation++) {
    await provider.expireTokens();
    const calls = clients.map((client) =>
      client.call('tools.call', { name: 'mcp_notes_read', argumentsJson: '{}' }),
    );
    expect(await Promise.all(calls)).toMatchObject([{ outcome: 'ok' }, { outcome: 'ok' }]);
    expect(provider.refreshes()).toBe(rotation);
  }
  expect(await provider.isGrantAlive()).toBe(true);
}, 180_000);

describe.runIf(process.platform === 'linux')('the keychain', () => {
  async function withKeyring(options) {
    const keyring = await startKeyring(options);
    onTestFinished(() => keyring.stop());
    return { keyring, ...(await protectedSetup({ env: { ...keyring.env, TALARIA_TOKEN_STORE: '' } })) };
  }

  it('holds the tokens, for this home alone, until logout', async () => {
    const { keyring, provider, server, machine } = await withKeyring();
    const inKeyring = () =>
      keyring.secretTool('search', '--all', 'xdg:schema', 'org.freedesktop.Secret.Generic');
    await logIn(machine);
    await provider.expireTokens();
    expect(await Promise.all([read(machine), read(machine)])).toEqual(['the notes', 'the notes']);
    expect(provider.refreshes()).toBe(1);
    expect(await inKeyring()).toContain(provider.issued[1].refresh_token);
    expect(filesHolding(machine.folder, provider.secrets())).toEqual([]);

    const otherHome = createMachine({ notes: server.entry }, keyring.env);
    expect(await otherHome.json('test', 'notes')).toMatchObject({ cause: 'sign-in-needed' });
    await machine.json('logout', 'notes');
    expect(await inKeyring()).not.toContain('access_token');
  }, 120_000);

  it.each([
    ['missing', { missing: true }, 'No system keychain'],
    ['locked', {}, 'keychain is locked'],
  ])(
    'when %s, is named with the way to the file store, which is not used unasked',
    async (_how, options, reason) => {
      const { keyring, provider, machine, tokenFile } = await withKeyring(options);
      if (!options.missing) await keyring.lock();
      const { code, stderr } = await machine.run(['login', 'notes', '--no-browser']);
      expect(code).toBe(1);
      expect(stderr).toContain(reason);
      expect(stderr).toContain('TALARIA_TOKEN_STORE=file');
      expect([provider.registrations, existsSync(tokenFile())]).toEqual([[], false]);
    },
  );

  it('never takes Hermes’s tokens by itself', async () => {
    const { server, machine, tokenFile } = await withKeyring();
    mkdirSync(join(machine.hermesHome, 'mcp-tokens'));
    writeFileSync(tokenFile(), JSON.stringify({ access_token: 'belongs-to-hermes' }));
    expect(await machine.json('test', 'notes')).toMatchObject({ cause: 'sign-in-needed' });
    expect(server.tokensSeen).toEqual([]);
  });
});
