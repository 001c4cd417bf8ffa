import { isIP } from 'node:net';
import { expect, test } from 'vitest';
import { readPlainEntry } from '#core/config/entry';
import { HostLog } from '#core/sandbox/host-log';
import { NetworkGate } from '#core/sandbox/network-gate';
import { Scrubber } from '#core/secrets/scrubber';
import { failure } from '#shared/failure';
import { SandboxNotices } from '../../../electron/main/request-notices';
import { FakeClock } from '../../support/fake-clock';

function setUp(network: string[] = []) {
  const [clock, scrubber, events] = [new FakeClock(), new Scrubber(), []];
  const { config } = readPlainEntry('a', { command: 'run', sandbox: { network } });
  const record = (detail) => events.push({ ...detail, server: 'a', time: clock.now() });
  const log = new HostLog({ clock, record, onChange: () => {} });
  const services = { clock, scrubber, ownPorts: () => [7411] };
  const gate = new NetworkGate(services, { config: () => config, project: null, log });
  const ask = (host: string, port = 443) => gate.mayConnect(host, port, !isIP(host));
  return { clock, scrubber, events, config, log, gate, ask };
}

test('each connection is judged by the rules of that moment', () => {
  const { config, log, ask, events } = setUp();
  expect(ask('API.test.')).toBe(false);
  expect(events).toMatchObject([{ kind: 'sandbox', host: 'api.test', port: 443 }]);
  config.sandbox.network.push('api.test');
  expect(ask('api.test')).toBe(true);
  expect(log).toMatchObject({ reached: [{ host: 'api.test' }], refused: [] });
});

test('Talaria’s own port is refused whatever the rules say, and never offered', () => {
  const { log, ask } = setUp(['localhost:7411', '*']);
  expect([ask('127.0.0.1', 7411), ask('::1', 7411), ask('example.test', 7411)]).toEqual([false, false, true]);
  expect(log.refused.map(({ rule }) => rule)).toEqual([null, null]);
});

test('a name that is no host, or that carries a secret, is neither shown nor offered', () => {
  const { scrubber, log, ask, events, gate } = setUp();
  scrubber.setSecrets('config', ['Very-Secret-Value']);
  for (const host of ['*', '<img>\u001b[2J', 'Very-Secret-Value.a.test']) ask(host);
  expect(log.refused).toMatchObject([
    { host: '(invalid)', rule: null },
    { host: '[REDACTED].a.test', rule: null },
  ]);
  expect(JSON.stringify([events, gate.explainCall(0)])).not.toMatch(/secret|img/i);
});

test('a flood of hosts is bounded, and what was left out is counted', async () => {
  const { clock, log, ask, events, gate } = setUp();
  for (let index = 0; index < 1000; index++) ask('same.test');
  expect(events).toHaveLength(1);
  for (let index = 0; index < 1000; index++) ask(`h${index}.test`);
  expect([events.length, log.refused.length]).toEqual([20, 50]);
  expect(gate.explainCall(0).phrase.values.hosts).toBe('h997.test:443, h998.test:443, h999.test:443');
  await clock.advance(60_000);
  ask('same.test');
  expect(events.slice(20)).toMatchObject([
    { text: expect.stringContaining('981 more') },
    { host: 'same.test' },
  ]);
});

test('only what was blocked meanwhile explains a failure', async () => {
  const { clock, ask, gate } = setUp();
  const before = clock.elapsed();
  ask('api.test');
  await clock.advance(1);
  const [exited, held] = [failure('exited', { code: 1 }, ['stderr']), failure('risky-command')];
  expect(gate.explainCall(clock.elapsed())).toBeNull();
  expect(gate.explainStart(exited, clock.elapsed())).toBe(exited);
  expect(gate.explainStart(held, before)).toBe(held);
  expect(gate.explainStart(exited, before)).toMatchObject({ cause: 'sandbox-blocked', evidence: ['stderr'] });
});

test('a notification offers each host once, at most one a minute, and none that was dismissed', async () => {
  const { clock, log, ask, events } = setUp();
  const notices = new SandboxNotices();
  async function offered(...hosts: string[]) {
    await clock.advance(60_000);
    for (const host of hosts) ask(host);
    const servers = [{ name: 'a', sandbox: { refused: log.refused } }];
    return notices.observe(servers, events.splice(0)).map(({ action }) => action.label.message);
  }
  expect(await offered('a.test', 'b.test', 'c.test')).toEqual(['Allow a.test']);
  log.dismiss('b.test');
  expect(await offered('a.test', 'b.test', 'c.test')).toEqual(['Allow c.test']);
});
