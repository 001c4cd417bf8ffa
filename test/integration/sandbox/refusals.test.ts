import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findTools } from '#node/sandbox/linux-tools';
import { createSandbox } from '#node/sandbox/sandbox';
import { createUsersMachine, git, plant, USERS } from '../../support/confined';

function machineOf({ home, userHome, env }) {
  mkdirSync(home, { recursive: true });
  return { home, userHome, env };
}

describe.each(USERS)('as $who, a server', (user) => {
  test('never runs under a bad rule, and is given the line and the reason', async () => {
    const { at, probe, serve, home, configPath } = createUsersMachine(user);
    const script = plant(
      at('marks.mjs'),
      `import fs from 'node:fs'; fs.writeFileSync(process.argv[2], ''); await import('./servers/probe.mjs');`,
    );
    mkdirSync(at('ran'));
    mkdirSync(home);
    symlinkSync(home, at('innocent'));
    const cases = {
      address: ['network', 'https://a.test/', 'is not a host'],
      relative: ['write', 'notes', 'is not a whole path'],
      home: ['read', home, 'Talaria’s own folder'],
      above: ['write', dirname(home), 'Talaria’s own folder'],
      linked: ['read', at('innocent'), 'Talaria’s own folder'],
    };
    const entry = (name, sandbox) => [name, { ...probe(sandbox), args: [script, at(`ran/${name}`)] }];
    const { view } = await serve(
      Object.fromEntries([
        ...Object.entries(cases).map(([name, [list, rule]]) => entry(name, { [list]: [rule] })),
        entry('misspelt', { netwrok: ['a.test'] }),
        entry('free', false),
      ]),
    );
    const lines = readFileSync(configPath, 'utf8').split('\n');
    for (const [name, [, text, reason]] of Object.entries({ ...cases, misspelt: ['', 'netwrok:', 'mean'] })) {
      const line = lines.findIndex((written) => written.endsWith(` ${text}`)) + 1;
      const { summary, nextStep } = (await view(name)).status.failure;
      expect.soft(summary.message).toContain(reason);
      expect.soft(nextStep.message).toContain(`line ${line}`);
    }
    expect(readdirSync(at('ran'))).toEqual(['free']);
  });

  test('is stopped by a path that it must not have, with the line', async () => {
    const { at, probe, serve, hermesHome, configPath, status } = createUsersMachine(user);
    const variables = plant(join(hermesHome, '.env'), '');
    mkdirSync(at('shop'));
    mkdirSync(at('.ssh'));
    symlinkSync(hermesHome, at('innocent'));
    symlinkSync(at('.ssh'), at('shop/out'));
    const cases = {
      config: [{ read: [hermesHome] }, `it would open ${configPath}`],
      variables: [{ read: [variables] }, `it would open ${variables}`],
      linked: [{ read: [at('innocent')] }, `it would open ${configPath}`],
      processes: [{ read: ['/proc'] }, 'other processes'],
      redirected: [{ read: [at('shop/out')], write: [at('shop')] }, 'is a link that leads out'],
      hooks: [{ write: [at('shop/.git/hooks')] }, 'would run outside'],
      keys: [{ write: [at('.ssh')] }, 'would run outside'],
      missing: [{ write: [at('shop/graph.json')] }, 'does not exist'],
      underAFile: [{ write: [at('servers/probe.mjs/notes')] }, 'cannot be made (ENOTDIR)'],
    };
    await serve(Object.fromEntries(Object.entries(cases).map(([name, [rules]]) => [name, probe(rules)])));
    const lines = readFileSync(configPath, 'utf8').split('\n');
    for (const [name, [rules, reason]] of Object.entries(cases)) {
      const [path] = rules.read ?? rules.write;
      const line = lines.findIndex((text) => text.endsWith(`- ${path}`)) + 1;
      const said = JSON.stringify(await status(name));
      expect.soft(said).toContain(`${path} (line ${line}): `);
      expect.soft(said).toContain(reason);
      expect.soft(said).toContain(reason.includes('would open') ? 'narrower' : 'Change or remove');
    }
  });
});

describe.runIf(process.platform === 'linux')('a server that cannot be confined', () => {
  test('is stopped in a project that holds the config', async () => {
    const { probe, serve, run, hermesHome, configPath } = createUsersMachine();
    git(hermesHome, 'init', '-q');
    await serve({ boxed: probe(true, { scope: 'project' }) });
    const { stderr } = await run(['call', 'mcp_boxed_try', '{"action":"self","args":[]}'], '', hermesHome);
    expect(stderr).toContain(`it would open ${configPath}`);
    expect(stderr).toContain('outside the project');
  });

  test('never runs, says which program is missing, and starts once that is there', async () => {
    const machine = createUsersMachine();
    const { at, env } = machine;
    const install = (name) => symlinkSync(`/usr/bin/${name}`, at(`bin/${name}`));
    mkdirSync(at('bin'));
    for (const name of ['bash', 'which']) install(name);
    env.PATH = at('bin');
    const script = plant(at('marks.mjs'), `import fs from 'node:fs'; fs.writeFileSync('${at('ran')}', '');`);
    const host = await machine.serve({
      marks: { ...machine.probe(true), args: [script] },
      boxed: machine.probe(true),
    });
    const restart = async () => (await host.client.call('servers.restart', { name: 'boxed' })).status;

    expect(JSON.stringify((await host.view('marks')).status)).toContain('apt-get install bubblewrap');
    install('bwrap');
    expect(JSON.stringify(await restart())).toContain('apt-get install socat');
    install('socat');
    expect(await restart()).toMatchObject({ state: 'connected' });
    expect(existsSync(at('ran'))).toBe(false);
  });

  test("tells Ubuntu's limit from other refusals of a namespace", async () => {
    const machine = createUsersMachine();
    const complaint = 'bwrap: setting up uid map: Permission denied';
    plant(machine.at('bin/bwrap'), `#!/bin/sh\necho '${complaint}' >&2; exit 1\n`, 0o755);
    machine.env.PATH = `${machine.at('bin')}:${machine.env.PATH}`;
    const failureWith = (limit) =>
      findTools(machineOf(machine), plant(machine.at('limit'), limit)).catch(({ failure }) => failure);
    expect(await failureWith('1\n')).toMatchObject({ cause: 'sandbox-restricted', evidence: [complaint] });
    expect((await failureWith('0\n')).summary.message).toBe(`The sandbox could not be set up: ${complaint}`);
  });

  test('is refused on Windows', async () => {
    const sandbox = createSandbox(machineOf(createUsersMachine()), 'win32');
    expect((await sandbox.availability()).summary.message).toBe('The sandbox does not run on Windows.');
    await expect(sandbox.confine({}, {})).rejects.toMatchObject({
      failure: { cause: 'sandbox-unsupported' },
    });
  });
});

test.runIf(process.platform !== 'win32')('the line for macOS holds the rules, and no secret', async () => {
  const machine = createUsersMachine();
  const { at, configPath } = machine;
  mkdirSync(at('out'));
  const { start, release } = await createSandbox(machineOf(machine), 'darwin').confine(
    { command: '/bin/echo', args: ['$HOME', "it's"], env: { TOKEN: 'planted-secret' }, cwd: at('out') },
    {
      rules: { network: [], read: [], write: [at('out')] },
      ...{ server: 'one', project: null, package: null, hidden: [configPath] },
      ...{ closedPorts: () => [], mayConnect: () => false },
    },
  );
  release();
  const [program, , profile, , , line] = start.args.slice(-6);
  expect(program).toBe('/usr/bin/sandbox-exec');
  for (const path of [at('out'), at('out/.npmrc'), configPath])
    expect(profile).toContain(`(subpath "${path}")`);
  expect(execFileSync('/bin/sh', ['-c', line], { encoding: 'utf8' })).toBe("$HOME it's\n");
  expect(start.args.join()).not.toContain('planted-secret');
});
