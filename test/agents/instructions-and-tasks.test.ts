import { describe, expect, test } from 'vitest';
import { bridgeCommand } from '../support/bridge';
import { CLI, createMachine } from '../support/cli';
import { everythingServer } from '../support/servers';
import { APPS } from './support/apps';
import { createUser } from './support/user';

/** From the instructions of the "everything" server. */
const WORDS = 'Audience: These instructions are written for an LLM';

const research = (user, script) =>
  user.runAgents([[user.createRepository('shop'), script]]).then(([seen]) => seen);

describe.each(Object.keys(APPS))('%s', (app) => {
  test('is given a server’s instructions as it is directly, and completes a tool that needs a task', async () => {
    const user = createUser(app, { everything: everythingServer() });
    expect(await research(user, (model) => model.isShown(WORDS))).toBe(true);

    const scriptFor = (server, tool) => async (model) => ({
      isInstructed: model.isShown(WORDS),
      report: await model.call(server, tool, { topic: 'tides' }),
    });
    const expected = { isInstructed: true, report: expect.stringContaining('# Research Report: tides') };

    await user.talaria.serve();
    await user.talaria.json('connect', app, '--move');
    const ownName = app === 'codex' ? 'simulate_research_query' : 'simulate-research-query';
    expect(await research(user, scriptFor('everything', ownName))).toEqual(expected);

    const shared = createMachine({ everything: everythingServer() });
    await shared.serve();
    const variables = Object.entries(bridgeCommand(shared.env).env).map((pair) => pair.join('='));
    const bridge = { command: 'env', args: [...variables, process.execPath, CLI, 'stdio'] };
    const script = scriptFor('all', 'mcp_everything_simulate_research_query');
    expect(await research(createUser(app, { all: bridge }), script)).toEqual(expected);
  });
});
