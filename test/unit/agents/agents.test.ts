import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Agents } from '#core/agents/agents';
import { systemClock } from '#node/host/system-clock';

test('a host follows what another process writes, and announces only the agents that changed', async () => {
  const home = mkdtempSync(join(tmpdir(), 'agents-'));
  const [host, other] = [new Agents(home, systemClock), new Agents(home, systemClock)];
  const [token] = [await host.add({ name: 'cursor' }), await host.add({ name: 'zed' })];
  const zed = host.byName('zed');
  const changed = [];
  host.changed.on((name) => changed.push(name));
  host.watch();
  onTestFinished(() => host.close());

  await other.remove('cursor');
  await expect.poll(() => host.authenticate(token)).toBeUndefined();
  expect(changed).toEqual(['cursor']);
  expect(host.byName('zed')).toBe(zed);
});

test('connecting an app again does not give back a toolset that the user took away', async () => {
  const agents = new Agents(mkdtempSync(join(tmpdir(), 'agents-')), systemClock);
  await agents.add({ name: 'cursor', toolsets: [] });
  await agents.setDirect('cursor', ['a', 'b']);
  await agents.update('cursor', { toolsets: ['a'] });
  await agents.setDirect('cursor', ['a', 'b', 'c']);
  expect(agents.byName('cursor').toolsets).toEqual(['a', 'c']);
});
