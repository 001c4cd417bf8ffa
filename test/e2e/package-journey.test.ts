import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { launchApp } from '../support/desktop';
import { serverJson, startMcpRegistry } from '../support/mcp-registry';
import { PACKAGED_TOOLS, serverPackage, startNpmRegistry } from '../support/npm-registry';
import { startOsvServer } from '../support/osv-server';
import { button, command, region, shows, tryTool } from '../support/panel';

const SECRET = 'quill-3f9a1c77e0b24d58';
const QUILL = serverJson('com.quill/notes', {
  title: 'Quill Notes',
  packages: [
    {
      registryType: 'npm',
      identifier: 'quill-notes',
      version: '1.0.0',
      transport: { type: 'stdio' },
      environmentVariables: [{ name: 'QUILL_TOKEN', isRequired: true, isSecret: true }],
    },
  ],
});

test(
  'from an empty home: search, install, call, update, and undo offline',
  { timeout: 300_000 },
  async () => {
    const [npm, registry, osv] = await Promise.all([
      startNpmRegistry(),
      startMcpRegistry([QUILL]),
      startOsvServer(),
    ]);
    onTestFinished(() => Promise.all([npm.close(), registry.close(), osv.close()]));
    await npm.publish(serverPackage('quill-notes', '1.0.0', { secret: 'QUILL_TOKEN' }));
    const first = await launchApp({ env: { TALARIA_REGISTRY_URL: registry.url, TALARIA_OSV_URL: osv.url } });
    let { page } = first;
    const dialog = () => page.getByRole('dialog');

    await command(page, 'Discover');
    await page.getByRole('searchbox').fill('quill');
    await page.getByRole('button', { name: /^Install/ }).click();
    await dialog().getByLabel('QUILL_TOKEN').fill(SECRET);
    await button(dialog(), 'Test and install').click();
    await dialog().waitFor({ state: 'detached', timeout: 120_000 });
    await shows(await tryTool(page, 'notes', 'remember', { text: 'Buy ink' }), 'Buy ink');

    const tools = { ...PACKAGED_TOOLS, recall: 'Gives every note, newest last.', share: 'Shares a note.' };
    await npm.publish(serverPackage('quill-notes', '2.0.0', { secret: 'QUILL_TOKEN', tools }));
    await command(page, 'notes › Overview');
    await button(region(page, 'Package'), 'Check now').click();
    await button(region(page, 'Package'), 'Update to 2.0.0').click();
    await shows(dialog(), /1\.0\.0 → 2\.0\.0[^]*1 changed\s+1 added/);
    await shows(dialog().locator('ins mark'), 'newest last');
    await button(dialog(), 'Update to 2.0.0').click();
    await dialog().waitFor({ state: 'detached', timeout: 60_000 });
    await shows(await tryTool(page, 'notes', 'share'), 'share 2.0.0');

    // Another day, with no network.
    await first.electron.close();
    await Promise.all([npm.stop(), registry.close(), osv.close()]);
    const second = await launchApp({ home: first.home });
    ({ page } = second);
    await command(page, 'notes › Overview');
    await button(region(page, 'Package'), 'Undo the update').click();
    await shows(dialog(), /2\.0\.0 → 1\.0\.0[^]*1 changed\s+1 removed/);
    await second.screenshot('updates-undo');
    await button(dialog(), 'Go back to 1.0.0').click();
    await dialog().waitFor({ state: 'detached', timeout: 60_000 });
    await shows(
      await tryTool(page, 'notes', 'about'),
      new RegExp(`1\\.0\\.0[^]*secretLength\\W+${SECRET.length}`),
    );
    await shows(await tryTool(page, 'notes', 'recall'), 'Buy ink');
    const config = readFileSync((await second.call('host.identify')).configPath, 'utf8');
    expect(config).toContain('quill-notes@1.0.0');
    expect(config).not.toContain(SECRET);
  },
);
