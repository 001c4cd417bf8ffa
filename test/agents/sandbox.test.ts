import { cpSync, existsSync, readdirSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { pathOf } from '../../build/setup/commands.mjs';
import { createUsersMachine, git, listen, plant, USERS } from '../support/confined';

/** Copies a fetched server to where the machine's user can read it, and answers its program. */
function installed({ at }, program) {
  const cache = join(inject('cache'), 'npx/_npx');
  const folder = readdirSync(cache).find((name) =>
    existsSync(join(cache, name, 'node_modules/.bin', program)),
  );
  cpSync(join(cache, folder), at('installed'), { recursive: true, verbatimSymlinks: true });
  return at(`installed/node_modules/.bin/${program}`);
}

describe.each(USERS)('in the sandbox, as $who', (user) => {
  test('the git server commits', async () => {
    const machine = createUsersMachine(user);
    const shop = machine.at('shop');
    git(shop, 'init', '-q');
    git(shop, 'commit', '-qm', 'Start', '--allow-empty');
    plant(join(shop, 'notes.txt'));
    const settings = plant(machine.at('.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n');
    const { call } = await machine.serve({
      git: { command: installed(machine, 'mcp-git'), sandbox: { read: [settings], write: [shop] } },
    });
    await call('mcp_git_git_add', { repo_path: shop, files: ['.'] });
    await call('mcp_git_git_commit', { repo_path: shop, message: 'Notes' });
    expect(git(shop, 'show', '--name-only', '--format=%s, by %an')).toBe('Notes, by Test\n\nnotes.txt\n');
  });

  test('a browser opens the pages that its rules allow', async () => {
    const machine = createUsersMachine(user);
    const site = () =>
      listen(http.createServer((_, response) => response.end('<title>Planted page</title>')));
    const [allowed, other] = [await site(), await site()];
    const { call, client } = await machine.serve({
      browser: {
        command: installed(machine, 'playwright-mcp'),
        args: [
          '--headless',
          '--no-sandbox',
          '--isolated',
          '--executable-path',
          pathOf('chromium-headless-shell'),
        ],
        sandbox: { network: [`127.0.0.1:${allowed}`] },
      },
    });
    const open = (port) => call('mcp_browser_browser_navigate', { url: `http://127.0.0.1:${port}/` });
    expect(await open(allowed)).toContain('Planted page');
    expect(await open(other).catch(String)).not.toContain('Planted page');
    await call('mcp_browser_browser_navigate', { url: 'https://blocked.example.test/' }).catch(String);
    const events = await client.call('activity.list', { server: 'browser', kinds: ['sandbox'] });
    expect(JSON.stringify(events)).toContain('blocked.example.test');
  });
});
