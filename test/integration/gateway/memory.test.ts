// A host runs for weeks, so what has ended must be free to be collected.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { queryObjects, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { Peer } from '#core/connections/rpc/peer';
import { Session } from '#core/gateway/session';
import { ServerInstance } from '#core/servers/instance';
import { startGateway } from '../../support/gateway';
import { fixture } from '../../support/servers';
import { makeRepository, streamAgent } from '../../support/stream-agent';

test('sessions, their instances and their connections are let go once they have ended', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'session' }) });
  const cwd = makeRepository('shop');
  const visit = async () => {
    const agent = await streamAgent(gateway.core.gateway, { cwd }).initialize();
    await agent.report('mcp_s_pid');
    await agent.leave();
  };
  const visits = 8;
  for (let count = 0; count < visits; count++) await visit();
  // The latest of each may still be at hand.
  for (const kind of [Session, ServerInstance, Peer])
    await expect.poll(() => queryObjects(kind), { message: kind.name }).toBeLessThanOrEqual(2);
});

test('the record of a large error does not keep all of it', async () => {
  setFlagsFromString('--expose-gc');
  const heap = async () => (await nextTurn(), runInNewContext('gc')(), process.memoryUsage().heapUsed);
  const gateway = await startGateway({ s: fixture() });
  const agent = await gateway.initialize({ server: 's' });
  const megabytes = 2;
  const fail = (count) =>
    agent
      .call('fail', { text: `${count} ${'some output '.repeat((megabytes * 2 ** 20) / 12)}` })
      .then(() => {});
  await fail(0);
  const before = await heap();
  for (let count = 1; count <= 12; count++) await fail(count);
  expect(((await heap()) - before) / 2 ** 20).toBeLessThan(6 * megabytes);
});
