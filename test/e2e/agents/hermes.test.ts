import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { appHome, launchApp } from '../../support/desktop';
import { button, command, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

test('the window offers to turn off what Hermes has off, and to use its active profile', async () => {
  const home = appHome({
    config: { agent: { disabled_toolsets: ['mail'] }, mcp_servers: { mail: fixture() } },
  });
  const { page, call, axe, screenshot } = await launchApp({ home });
  await shows(serverRow(page, 'mail'), /Connected.*Hermes has this server off/s);
  await screenshot('hermes-off');
  expect(await axe()).toEqual([]);

  const profile = join(dirname(home.configPath), 'profiles/coder');
  mkdirSync(profile, { recursive: true });
  writeFileSync(join(profile, 'config.yaml'), 'mcp_servers: {}\n');
  writeFileSync(join(dirname(home.configPath), 'active_profile'), 'coder\n');
  await button(serverRow(page, 'mail'), 'Turn off here too').click();
  await shows(page.getByRole('contentinfo'), '0 of 1 connected');

  await command(page, 'Settings');
  await button(page, 'Use that one').scrollIntoViewIfNeeded();
  await screenshot('hermes-profile');
  await button(page, 'Use that one').click();
  await expect.poll(async () => (await call('host.identify')).configPath).toBe(join(profile, 'config.yaml'));
});
