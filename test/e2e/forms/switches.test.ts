import { expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { configFile, fixtureLines, toastWith, undoToast } from '../../support/forms';
import { button, command, serverRow, shows } from '../../support/panel';

const tools = ['read_a', 'read_b', 'write_a', 'write_b'].map((name) => ({
  name,
  inputSchema: { type: 'object' },
}));
const lab = `  lab: # mine\n${fixtureLines({ builtIns: false, tools, prompts: true })}`;

async function start(rest = '') {
  const text = `# Servers\nmcp_servers:\n  other:\n${fixtureLines()}${lab}${rest}`;
  const app = await launchApp({ config: text });
  await shows(app.page.getByRole('contentinfo'), '2 of 2 connected');
  const pids = async () =>
    (await app.call('state.snapshot')).servers.map(({ connection }) => connection?.pid);
  const exposed = async () =>
    (await app.call('catalog.list', { server: 'lab' })).flatMap((tool) =>
      tool.withheld ? [] : tool.definition.name,
    );
  const toolSwitch = (name) => app.page.getByRole('switch', { name: `Offer ${name} to agents` });
  return { ...app, text, file: configFile(app.configPath), pids, exposed, toolSwitch };
}

test('a server’s switch writes one line, leaves the others running, and can be undone', async () => {
  const { page, text, file, pids } = await start();
  const [other] = await pids();
  await page.getByRole('switch', { name: 'Run lab' }).click();
  await file.becomes(`${text}    enabled: false\n`);
  await shows(page.getByRole('contentinfo'), '1 of 2 connected');
  await undoToast(page, 'lab is off');
  await file.becomes(text);
  await shows(page.getByRole('contentinfo'), '2 of 2 connected');
  expect(await page.getByRole('switch', { name: 'Run lab' }).isChecked()).toBe(true);
  expect((await pids())[0]).toBe(other);
});

test('two switches in a row each keep their own Undo', async () => {
  const { page, text, file } = await start();
  await page.getByRole('switch', { name: 'Run other' }).click();
  await toastWith(page, 'other is off').waitFor();
  await page.getByRole('switch', { name: 'Run lab' }).click();
  await toastWith(page, 'lab is off').waitFor();
  await undoToast(page, 'other is off');
  await file.becomes(`${text}    enabled: false\n`);
});

test('a switch that cannot be written says why and moves back', async () => {
  const { page, file } = await start();
  file.editByHand('# Servers', 'broken: [');
  await page.getByRole('switch', { name: 'Run lab' }).click();
  await toastWith(page, 'does not parse').waitFor();
  expect(await page.getByRole('switch', { name: 'Run lab' }).isChecked()).toBe(true);
});

test('a tool’s switch changes that tool alone, even under a glob, and restarts nothing', async () => {
  const { page, text, file, pids, exposed, toolSwitch } = await start(
    '    tools:\n      exclude: [write_*]\n',
  );
  const before = await pids();
  await command(page, 'lab › Tools');
  await toolSwitch('write_a').click();
  await file.becomes(text.replace('[write_*]', '[write_b]'));
  await toolSwitch('get_prompt').click();
  await expect.poll(exposed).toEqual(['read_a', 'read_b', 'write_a']);
  await expect.poll(() => toolSwitch('list_prompts').isChecked()).toBe(false);
  await toolSwitch('list_prompts').click();
  await file.becomes(text.replace('[write_*]', '[write_b]'));
  expect(await pids()).toEqual(before);
});

test('after all off, a switch adds to include; all on clears the filter', async () => {
  const { page, text, file, exposed, toolSwitch } = await start();
  await command(page, 'lab › Tools');
  const all = async (name) => {
    await button(page, 'Switch all tools').click();
    await page.getByRole('menuitem', { name }).click();
  };
  await all('Turn all off');
  await expect.poll(exposed).toEqual([]);
  await expect.poll(() => toolSwitch('read_b').isChecked()).toBe(false);
  await toolSwitch('read_b').click();
  await expect.poll(exposed).toEqual(['read_b']);
  await all('Turn all on');
  await file.becomes(text);
});

test('rename refuses a name that is taken, and rename and remove can be undone', async () => {
  const { page, text, file } = await start();
  const choose = async (name) => {
    await button(page, 'Actions for lab').click();
    await page.getByRole('menuitem', { name }).click();
  };
  await choose('Rename');
  await page.getByLabel('Name', { exact: true }).fill('other');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('dialog'), 'already a server named');
  await page.getByLabel('Name', { exact: true }).fill('实验');
  await page.keyboard.press('Enter');
  await file.becomes(text.replace('  lab:', '  实验:'));
  await undoToast(page, 'lab is now');
  await file.becomes(text);

  await choose('Remove');
  await file.becomes(text.replace(lab, ''));
  await undoToast(page, 'lab was removed');
  await file.becomes(text);
  await serverRow(page, 'lab').waitFor();
});
