import { expect, test } from 'vitest';
import { startGateway } from '../../support/gateway';
import { fixture } from '../../support/servers';

const UPDATED = 'notifications/resources/updated';
const shown = (server) => `talaria://${server}/fixture://greeting`;

const WAYS = {
  async 'resources/subscribe'(gateway, token, uris) {
    const agent = await gateway.initialize({ token });
    await agent.listen();
    for (const uri of uris) await agent.request('resources/subscribe', { uri });
    return agent;
  },
  async 'subscriptions/listen'(gateway, token, uris) {
    const agent = await gateway.visit({ token });
    agent
      .stateless('subscriptions/listen', { notifications: { resourceSubscriptions: uris } })
      .catch(() => {});
    await agent.firstOf('notifications/subscriptions/acknowledged');
    return agent;
  },
};
const LOSSES = [{ toolsets: ['kept'] }, { deny: ['mcp_lost_*'] }];

test.each(Object.keys(WAYS).flatMap((way) => LOSSES.map((loss) => [way, loss])))(
  'a subscription by %s ends for good when the rights become %j, and the agent’s others stay',
  async (way, loss) => {
    const gateway = await startGateway({
      lost: fixture({ resources: true }),
      kept: fixture({ resources: true }),
    });
    const { agents } = gateway.core;
    const agent = await WAYS[way](gateway, await agents.add({ name: 'a' }), [shown('lost'), shown('kept')]);
    const other = await gateway.initialize();
    const subscriptionsOf = async (server) => (await gateway.stats(server)).subscriptions;
    async function updateBoth() {
      const before = agent.heardOf(UPDATED).length;
      const heard = () =>
        agent
          .heardOf(UPDATED)
          .slice(before)
          .map(({ params }) => params.uri);
      for (const server of ['lost', 'kept'])
        await other.call(`mcp_${server}_notify`, { method: UPDATED, params: { uri: 'fixture://greeting' } });
      await expect.poll(heard).toContain(shown('kept'));
      return heard();
    }
    expect(await updateBoth()).toEqual([shown('lost'), shown('kept')]);

    await agents.update('a', loss);
    expect(await updateBoth()).toEqual([shown('kept')]);
    await expect.poll(() => subscriptionsOf('lost')).toEqual([]);
    expect(await subscriptionsOf('kept')).toEqual(['fixture://greeting']);

    await agents.update('a', { toolsets: null, deny: [] });
    expect(await updateBoth()).toEqual([shown('kept')]);
  },
);
