import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createCertificates } from '../../support/certificates';
import { appHome, launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { answerJson, serve, startScripted } from '../../support/http-servers';
import { osvRecord, startOsvServer } from '../../support/osv-server';
import { button, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const listsTools = ({ message }, response) =>
  message?.method === 'tools/list' && answerJson(response, message.id, { result: { tools: [] } });

test('each failure that Talaria can mend has a button that does it', { timeout: 400_000 }, async () => {
  const osv = await startOsvServer(
    ['hacked', 'risky'].map((name) => osvRecord(`MAL-2026-${name.length}`, name, { versions: ['1.0.1'] })),
  );
  onTestFinished(osv.close);
  const { authority, serverOptions } = createCertificates();
  const secure = await startScripted(listsTools, { tls: serverOptions });
  const site = await startScripted((seen, response) => {
    if (seen.path !== '/mcp') return response.writeHead(404).end();
    if (seen.headers['x-key']?.startsWith('$')) return response.writeHead(401).end();
    return listsTools(seen, response);
  });
  const old = await serve((_, response) => response.writeHead(308, { location: site.url }).end());
  const home = appHome({ env: { TALARIA_OSV_URL: osv.url } });
  // Stands in for npx, so that nothing is downloaded.
  const npx = join(home.folder, 'npx');
  writeFileSync(npx, `#!/bin/sh\nexec '${process.execPath}' '${fixture().args[0]}'\n`, { mode: 0o755 });
  const servers = {
    hacked: { command: npx, args: ['-y', 'hacked'] },
    keyless: { url: site.url, headers: { 'X-Key': '${SITE_KEY}' } },
    missing: { command: 'no-such-program' },
    moved: { url: old.url },
    astray: { url: `http://${site.host}/docs` },
    private: { url: secure.url },
    slow: fixture({ startDelayMs: 2000 }, { connect_timeout: 0.5 }),
    risky: { command: npx, args: ['-y', 'risky'] },
  };
  writeFileSync(home.configPath, stringify({ mcp_servers: servers }));
  const app = await launchApp({ home });
  const { page } = app;
  const dialog = page.getByRole('dialog');
  const written = (name) => parse(readFileSync(home.configPath, 'utf8')).mcp_servers[name];
  const connects = (name) => shows(serverRow(page, name), 'Connected');
  const press = async (name, label) => {
    await page.getByRole('searchbox').fill(name);
    await button(serverRow(page, name), label).click({ timeout: 60_000 });
  };
  const willChoose = (path) =>
    app.electron.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
    }, path);

  await app.resize(900, 600);
  await shows(page.getByRole('main'), '8 servers need attention');
  await app.screenshot('fixes');
  await expectFlawless(app);

  await press('moved', 'Use the new URL…');
  await shows(dialog, site.url);
  await button(dialog, 'Use this URL').click();
  await connects('moved');
  await button(page, 'Undo').click();
  await shows(serverRow(page, 'moved'), 'redirects to another site');
  expect(written('moved')).toEqual(servers.moved);

  await press('astray', 'Find the endpoint');
  await shows(dialog, `answers here`);
  await app.screenshot('fixes-endpoint');
  await button(dialog, 'Use this URL').click();
  await connects('astray');

  await press('keyless', 'Enter its value…');
  await dialog.getByLabel('Value').fill('a-typed-secret');
  await page.keyboard.press('Enter');
  await connects('keyless');
  expect(written('keyless')).toEqual(servers.keyless);

  await willChoose(npx);
  await press('missing', 'Choose the program…');
  await connects('missing');

  await willChoose(authority.cert);
  await press('private', 'Choose a CA file…');
  await connects('private');

  await press('slow', 'Wait up to 60 s');
  await connects('slow');

  await press('hacked', 'Pin a version…');
  await dialog.getByLabel('Version').fill('1.0.1');
  await page.keyboard.press('Enter');
  await shows(dialog.getByRole('alert'), 'listed as malware');
  await app.screenshot('fixes-pin');
  expect(await app.axe()).toEqual([]);
  await dialog.getByLabel('Version').fill('1.0.2');
  await page.keyboard.press('Enter');
  await connects('hacked');
  expect(written('hacked').args).toEqual(['-y', 'hacked@1.0.2']);

  await press('risky', 'Allow…');
  await button(dialog, 'Allow and start').click();
  await connects('risky');
  await button(serverRow(page, 'risky'), 'risky').click();
  await shows(page.getByRole('main'), 'You allowed MAL-2026-5 for risky');
  await app.screenshot('fixes-allowed');
  await button(page, 'Revoke').click();
  await shows(page.getByRole('main'), 'Some versions of risky are listed as malware');
});
