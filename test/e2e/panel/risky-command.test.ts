import { expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { untilServersAre } from '../../support/desktop-command';
import { fixture } from '../../support/servers';

test.runIf(process.platform !== 'win32')('a held command is shown, and starts once approved', async () => {
  const { command, args } = fixture();
  const notes = { command: 'sh', args: ['-c', ': curl; exec "$0" "$@"', command, ...args] };
  const { page, home, axe, screenshot } = await launchApp({ config: { mcp_servers: { notes } } });
  const review = page.getByRole('button', { name: 'Review the command…' });
  await review.waitFor();
  await screenshot('risky-command-row');
  await review.click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText(': curl; exec').waitFor();
  expect(await axe()).toEqual([]);
  await screenshot('risky-command');
  await untilServersAre(home, 'blocked');
  await dialog.getByRole('button', { name: 'Approve and start' }).click();
  await untilServersAre(home, 'connected');
});
