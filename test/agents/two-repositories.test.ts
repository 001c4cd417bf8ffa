import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pathOf } from '../../build/setup/commands.mjs';
import { eventually } from '../support/cli';
import { APPS } from './support/apps';
import { listen } from './support/model';
import { createUser, npx } from './support/user';

const PROJECTS = ['shop', 'blog'];

const serversFor = ({ offersRoots }) => ({
  files: offersRoots ? npx('files') : npx('files', '.'),
  git: npx('git'),
  browser: npx('browser', '--headless', '--no-sandbox', '--executable-path', pathOf('chromium')),
});

/** A point in a script that no agent passes until all have reached it. */
function meetingOf(count) {
  const waiting = [];
  return () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === count) for (const release of waiting.splice(0)) release();
    });
}

/** Clocks and what is made from them differ between any two runs. */
const timeless = (text) =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d-]+Z/g, 'TIME')
    .replace(/Wall time: [\d.]+/, 'Wall time:')
    .replace(/\[main [0-9a-f]+\]/, '[main]');

/** Runs the agent in both repositories at once, and answers what each saw and what it left on disk. */
async function workInBoth(user, site) {
  const meet = meetingOf(PROJECTS.length);
  const scriptFor = (project) => async (model) => {
    const offered = ['files', 'git', 'browser'].map(model.tools);
    const call = async (...args) => timeless(await model.call(...args));
    await meet();
    const allowed = await call('files', 'list_allowed_directories');
    const written = await call('files', 'write_file', { path: 'notes.txt', content: project });
    await call('git', 'git_add', { repo_path: '.', files: ['notes.txt'] });
    const committed = await call('git', 'git_commit', { repo_path: '.', message: `Notes of ${project}` });
    await call('browser', 'browser_navigate', { url: `${site}/${project}` });
    // In a browser that they shared, one would now find the other's page.
    await meet();
    const page = await call('browser', 'browser_snapshot');
    const screenshot = await call('browser', 'browser_take_screenshot', {
      filename: `${project}.png`,
      scale: 'css',
    });
    return { offered, allowed, written, committed, page, screenshot };
  };
  const seen = await user.runAgents(
    PROJECTS.map((project) => [user.createRepository(project), scriptFor(project)]),
  );
  const inEach = (...args) => PROJECTS.map((project) => user.git(join(user.home, project), ...args));
  return {
    seen,
    commits: inEach('log', '--format=%s'),
    added: inEach('show').map((patch) => patch.match(/^\+.*/gm)),
    screenshots: readdirSync(user.home, { recursive: true })
      .filter((path) => /(shop|blog)\.png$/.test(path))
      .sort(),
  };
}

function expectEachInItsOwn({ seen, ...onDisk }, home) {
  for (const [index, project] of PROJECTS.entries()) {
    const { allowed, committed, page, screenshot } = seen[index];
    expect(new Set(allowed.match(/(?<!<)\/[\w/.-]+/g))).toEqual(new Set([join(home, project)]));
    expect(committed).toContain(`[main] Notes of ${project}`);
    expect(page).toContain(`Welcome to /${project}`);
    expect(screenshot).toContain(`${project}.png`);
  }
  expect(onDisk).toEqual({
    commits: ['Notes of shop\nStart', 'Notes of blog\nStart'],
    added: PROJECTS.map((project) => ['+++ b/notes.txt', `+${project}`]),
    screenshots: ['blog/blog.png', 'shop/shop.png'],
  });
}

describe.each(Object.keys(APPS))('%s', (app) => {
  test('works in two repositories at once, and sees the same after a move', async () => {
    const site = await listen(({ url }, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Welcome to ${url}</h1>`),
    );
    const user = createUser(app, serversFor(APPS[app]));
    const direct = await workInBoth(user, site);
    expectEachInItsOwn(direct, user.home);

    await user.talaria.serve();
    const { moved, stayed } = await user.talaria.json('connect', app, '--move');
    expect({ moved: moved.toSorted(), stayed }).toEqual({ moved: ['browser', 'files', 'git'], stayed: [] });
    const through = await workInBoth(user, site);
    expectEachInItsOwn(through, user.home);
    expect(through).toEqual(direct);

    // The calls did go through Talaria, and its instances ended with the agents.
    await eventually(async () => {
      const { stdout } = await user.talaria.run(['logs', '--json', '--kind', 'call']);
      const calls = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      for (const project of PROJECTS)
        expect(calls.filter((call) => call.project === join(user.home, project))).toHaveLength(7);
      const { servers, sessions } = await user.talaria.json('status');
      expect(sessions).toEqual([]);
      expect(servers.flatMap(({ instances }) => instances).filter(({ pid }) => pid)).toEqual([]);
    });
  });
});
