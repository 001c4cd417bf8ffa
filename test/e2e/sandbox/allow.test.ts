import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../../support/config-folder';
import { launchApp } from '../../support/desktop';
import { notifications } from '../../support/desktop-screen';
import { fetcher, startSite } from '../../support/fetcher';
import { expectFlawless } from '../../support/flawless';
import { button, command, region, serverRow, shows, tryTool } from '../../support/panel';

test.runIf(process.platform === 'linux')(
  'a call fails on a blocked host, the row names it, one click allows it, and the same process succeeds',
  async () => {
    const [site, known] = [await startSite(), await startSite()];
    const entry = fetcher({ sandbox: undefined, env: { API_URL: known.url } });
    const app = await launchApp({ config: { mcp_servers: { web: entry } } });
    const { page } = app;
    const view = async () => (await app.call('state.snapshot')).servers[0];
    const written = () => parse(readFileSync(app.configPath, 'utf8')).mcp_servers.web.sandbox;
    const pidWhen = (isConfined: boolean) =>
      vi.waitFor(
        async () => {
          const { sandbox, status, connection } = await view();
          expect([sandbox !== null, status.state]).toEqual([isConfined, 'connected']);
          return connection.pid;
        },
        { timeout: 60_000 },
      );
    await pidWhen(false);

    await command(page, 'web › Overview');
    const card = region(page, 'Sandbox');
    await app.screenshot('sandbox-off');
    await card.getByRole('switch').click();
    const dialog = page.getByRole('dialog');
    expect(await dialog.getByLabel('Connects to 1', { exact: true }).inputValue()).toBe(known.host);
    await shows(dialog, 'Hermes starts this entry too');
    await app.screenshot('sandbox-proposal');
    await expectFlawless(app);
    await button(dialog, 'Turn on').click();
    const pid = await pidWhen(true);
    expect(written()).toEqual({ network: [known.host] });

    await shows(await tryTool(page, 'web', 'get', { url: site.url }), `connection to ${site.host}`);
    await vi.waitFor(() => expect(notifications.count()).toBe(1), { timeout: 30_000 });
    expect(notifications.dismiss().body).toContain(`Allow ${site.host}`);
    const argumentsJson = JSON.stringify({ url: known.url });
    await app.call('tools.call', { name: 'mcp_web_get', argumentsJson });

    await command(page, 'web › Overview');
    await shows(card.getByRole('list', { name: 'Reached' }), known.host);
    await shows(card.getByRole('list', { name: 'Refused' }), site.host);
    await app.screenshot('sandbox-card');
    await expectFlawless(app);

    await command(page, 'Servers');
    const row = serverRow(page, 'web');
    await shows(row, `blocked a connection to ${site.host}`);
    await app.screenshot('sandbox-row');
    await expectFlawless(app);
    expect(site.visits).toBe(0);
    await button(row, `Allow ${site.host}`).click();
    await button(row, 'Keep blocked').waitFor({ state: 'detached' });
    expect(written().network).toEqual([known.host, site.host]);

    await shows(await tryTool(page, 'web', 'get', { url: site.url }), 'Visit 1');
    expect((await view()).connection.pid).toBe(pid);

    await command(page, 'web › Settings');
    await button(page.getByRole('region', { name: 'Sandbox' }), 'Sandbox').click();
    await button(page, 'Remove Connects to 1').click();
    await page.getByRole('group', { name: 'Writes' }).scrollIntoViewIfNeeded();
    await app.screenshot('sandbox-settings');
    await expectFlawless(app);
    await button(page, 'Save').click();
    await vi.waitFor(() => expect(written().network).toEqual([site.host]), { timeout: 30_000 });
    expect(await pidWhen(true)).toBe(pid);
  },
);

test.runIf(process.platform === 'linux')(
  'a start that fails on a blocked host is mended from the row, and shows in the logs and the activity',
  async () => {
    const site = await startSite();
    const app = await launchApp({ config: { mcp_servers: { web: fetcher({ first: site.url }) } } });
    const { page } = app;
    const row = serverRow(page, 'web');
    await shows(row, `blocked its connection to ${site.host}`);
    await app.screenshot('sandbox-start');
    await expectFlawless(app);
    await button(row, `Allow ${site.host}`).click();
    await shows(row, 'Connected');
    expect(site.visits).toBeGreaterThan(0);

    const blocked = `Blocked a connection to ${site.host}`;
    await command(page, 'web › Logs');
    await page.getByRole('main').getByText('Protocol', { exact: true }).first().click();
    await shows(page.getByRole('main'), blocked);
    await app.screenshot('sandbox-logs');
    await command(page, 'Activity');
    await shows(page.getByRole('main'), blocked);
    await app.screenshot('sandbox-activity');
    await expectFlawless(app);
  },
);

test.runIf(process.platform === 'linux')(
  'where the sandbox cannot run, the row says why and turns it off',
  async () => {
    // The first `bwrap` on the PATH is one that the system does not let make a namespace.
    const folder = folderWith({
      bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2\nexit 1\n',
    });
    chmodSync(join(folder, 'bwrap'), 0o755);
    const env = { PATH: `${folder}:${process.env.PATH}` };
    const app = await launchApp({ config: { mcp_servers: { web: fetcher() } }, env });
    const row = serverRow(app.page, 'web');
    await shows(row, /The sandbox could not be set up|AppArmor/);
    await app.screenshot('sandbox-unavailable');
    await expectFlawless(app);
    await button(row, 'Turn the sandbox off').click();
    await shows(row, 'Connected');
    expect(parse(readFileSync(app.configPath, 'utf8')).mcp_servers.web.sandbox).toBe(false);
  },
);
