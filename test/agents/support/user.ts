import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { folderOf, useWarmNpx } from '../../../build/setup/offline.mjs';
import { createMachine } from '../../support/cli';
import published from '../published.json';
import { APPS } from './apps';
import { startModel } from './model';

/** A server of published.json, as its makers tell users to add it. */
export const npx = (name, ...args) => ({ command: 'npx', args: ['-y', published.servers[name], ...args] });

function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Somebody with a throwaway home, who uses one app with these servers. */
export function createUser(appName, servers) {
  const app = APPS[appName];
  const home = mkdtempSync(join(tmpdir(), 'user-'));
  const talaria = createMachine({}, { HOME: home });
  const { PATH, TMPDIR, TALARIA_HOME, HERMES_HOME, TALARIA_OSV_URL, TALARIA_REGISTRY_URL } = talaria.env;
  const env = { PATH, TMPDIR, TALARIA_HOME, HERMES_HOME, TALARIA_OSV_URL, TALARIA_REGISTRY_URL, HOME: home };
  useWarmNpx(home, inject('cache'));
  writeFiles(home, {
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    ...app.files(servers),
  });

  const git = (folder, ...args) => execFileSync('git', args, { cwd: folder, env, encoding: 'utf8' }).trim();

  /** A repository with one commit, in place of any earlier one of that name. */
  function createRepository(name) {
    const folder = join(home, name);
    rmSync(folder, { recursive: true, force: true });
    writeFiles(folder, { 'README.md': `# ${name}\n` });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) git(folder, ...args);
    return folder;
  }

  /** Runs the agent in `folder` to its end, with `script` as its model, and answers what the script did. */
  async function runAgent(folder, script) {
    const model = await startModel();
    const launch = app.launch(model.url, Object.keys(servers));
    const program = join(folderOf(published.agents[appName], inject('cache')), 'node_modules', app.program);
    const agent = spawn(program, launch.args, {
      cwd: folder,
      env: { ...env, PWD: folder, ...launch.env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    for (const stream of [agent.stdout, agent.stderr]) stream.on('data', (chunk) => (output += chunk));
    const exited = once(agent, 'exit');
    onTestFinished(async ({ task }) => {
      if (task.result.state === 'fail') console.error(`${appName} in ${folder} printed:\n${output}`);
      agent.kill();
      await exited;
    });

    const endedEarly = exited.then(() => Promise.reject(new Error(`${appName} ended before its script`)));
    const outcome = await Promise.race([model.play(script), endedEarly]);
    const [code] = await exited;
    if (code !== 0) throw new Error(`${appName} exited with ${code}`);
    return outcome;
  }

  /** Runs several at once. Each starts when the last has reached its model: two new OpenCodes race for one database. */
  async function runAgents(foldersAndScripts) {
    const runs = [];
    for (const [folder, script] of foldersAndScripts)
      await new Promise((started, failed) => {
        const run = runAgent(folder, (model) => {
          started();
          return script(model);
        });
        run.catch(failed);
        runs.push(run);
      });
    return Promise.all(runs);
  }

  return { home, talaria, git, createRepository, runAgents };
}
