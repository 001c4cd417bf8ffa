import { expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { rpc, send } from '../../support/gateway';
import { button, command, region, shows } from '../../support/panel';

// Linux answers on all of 127/8, so a second address needs no network.
test.runIf(process.platform === 'linux')(
  'an address and a name are added, offered to an agent, and taken away',
  async () => {
    const app = await launchApp({ config: '' });
    const { page, call } = app;
    const card = region(page, 'Agents on other machines');
    const add = async (label, text) => {
      await page.getByLabel(label).fill(text);
      await page.keyboard.press('Enter');
    };
    const { url, token } = await call('agents.add', { name: 'box' });
    const [second, named] = ['127.0.0.2', 'box.test'].map((host) => url.replace('127.0.0.1', host));
    const hello = rpc(1, 'initialize', { protocolVersion: '2025-11-25', capabilities: {} });
    const knock = (to, host) =>
      send(to, { body: hello, headers: { authorization: `Bearer ${token}`, host } }).then(
        (response) => response.resume().statusCode,
        (error) => error.code,
      );

    await command(page, 'Go to Settings');
    await shows(card, 'not encrypted');
    await add('Also listen on', 'eth0');
    await shows(card.getByRole('alert'), '“eth0” is not an address');
    await add('Also listen on', '127.0.0.2');
    await shows(card, `Answering at ${second}`);
    expect([await knock(second), await knock(second, 'box.test')]).toEqual([200, 403]);
    await add('Also answer to', 'box.test');
    await shows(card, `Answering at ${named}`);
    expect(await knock(second, 'box.test')).toBe(200);
    await add('Also listen on', '198.51.100.1');
    await shows(card.getByRole('alert'), 'does not have the address 198.51.100.1');
    await card.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    expect(await app.axe()).toEqual([]);
    await app.screenshot('other-machines-settings');
    await button(page, 'Remove 198.51.100.1').click();

    await command(page, 'Go to Agents');
    await button(page, `Copy ${named}`).waitFor();
    await app.screenshot('other-machines-agents');
    await button(page, 'Add agent').click();
    await page.getByLabel('Name', { exact: true }).fill('container');
    await page.keyboard.press('Enter');
    await page.getByLabel('Where the app runs').selectOption(named);
    await shows(page.getByRole('dialog'), `"url": "${named}"`);
    await shows(page.getByRole('dialog'), 'not encrypted');
    await app.screenshot('other-machines-snippet');
    await button(page, 'Done').click();

    await command(page, 'Go to Settings');
    await button(page, 'Remove box.test').click();
    await expect.poll(() => knock(second, 'box.test')).toBe(403);
    await button(page, 'Remove 127.0.0.2').click();
    await expect.poll(() => knock(second)).toBe('ECONNREFUSED');
    expect(await knock(url)).toBe(200);
  },
);
