import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createMachine } from '../../support/cli';
import { serve, startStatelessOverHttp } from '../../support/http-servers';
import { listed, serverJson, startMcpRegistry } from '../../support/mcp-registry';
import { serverNeeding, serverPackage, startNpmRegistry } from '../../support/npm-registry';

const SECRET = 'quill-3f9a1c77e0b24d58';
const TOKEN = { name: 'TOKEN', description: 'From your account', isRequired: true, isSecret: true };
const packaged = (identifier, fields = {}) =>
  serverJson('com.quill/notes', {
    packages: [{ registryType: 'npm', identifier, version: '1.0.0', ...fields }],
  });
const remote = (url, fields = {}) =>
  serverJson('com.quill/notes', { packages: [], remotes: [{ type: 'streamable-http', url, ...fields }] });

let npm;
beforeAll(async () => {
  npm = await startNpmRegistry();
  for (const version of ['1.0.0', '2.0.0'])
    await npm.publish(serverPackage('quill-notes', version, { secret: 'TOKEN' }));
  await npm.publish(serverPackage('quill-broken', '1.0.0', { failure: 'crash' }));
});
afterAll(() => npm.close());

function machineWith(json, servers = {}, variables = {}) {
  const talaria = createMachine(servers, variables);
  writeFileSync(join(talaria.folder, 'server.json'), typeof json === 'string' ? json : JSON.stringify(json));
  const install = async (...args) => {
    const { stdout, stderr, code } = await talaria.run(['install', 'server.json', '--json', ...args]);
    return { ...JSON.parse(stdout), code, output: stdout + stderr };
  };
  return { ...talaria, install, saved: () => parse(readFileSync(talaria.configPath, 'utf8')).mcp_servers };
}

test('a registry name is installed at its version, and its secret is in one place only', async () => {
  const registry = await startMcpRegistry([packaged('quill-notes', { environmentVariables: [TOKEN] })]);
  onTestFinished(registry.close);
  const talaria = machineWith({}, {}, { TALARIA_REGISTRY_URL: registry.url });
  const command = ['install', 'com.quill/notes', '--set', `TOKEN=${SECRET}`];

  const { stdout, stderr, code } = await talaria.run(command);
  expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/Added notes to .*, with 3 tools/)]);
  expect(stdout + stderr).not.toContain(SECRET);
  expect(talaria.saved().notes).toMatchObject({
    command: 'npx',
    args: ['-y', 'quill-notes@1.0.0'],
    env: { TOKEN: '${NOTES_TOKEN}' },
  });
  const holders = readdirSync(talaria.folder, { recursive: true, withFileTypes: true })
    .filter((file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes(SECRET))
    .map(({ name }) => name);
  expect(holders).toEqual(['.env']);
  const { content } = await talaria.call('mcp_notes_about');
  expect(JSON.parse(content[0].text)).toMatchObject({ version: '1.0.0', secretLength: SECRET.length });

  expect(await talaria.json(...command)).toMatchObject({
    servers: {},
    changed: false,
    problems: expect.arrayContaining([expect.objectContaining({ severity: 'info' })]),
  });
});

test('an answer that names an unset variable is installed, with a warning', async () => {
  const talaria = machineWith(packaged('quill-notes', { environmentVariables: [TOKEN] }));
  const { changed, output } = await talaria.install('--no-sandbox', '--set', 'TOKEN=${MY_TOKEN}');
  expect([changed, output]).toEqual([true, expect.stringContaining('The variable MY_TOKEN is not set')]);
});

test('an import warns of an unset variable too', async () => {
  const talaria = machineWith({ mcpServers: { notes: { command: 'node', env: { TOKEN: '${MY_TOKEN}' } } } });
  const { stderr, code } = await talaria.run(['import', 'server.json']);
  expect([code, stderr.match(/The variable MY_TOKEN is not set/g)?.length]).toEqual([0, 1]);
});

test('a deprecated server, and a second copy of an installed one, are each called that', async () => {
  const meta = { status: 'deprecated', statusMessage: 'Use Quill 2' };
  const registry = await startMcpRegistry([listed(packaged('quill-notes'), meta)]);
  onTestFinished(registry.close);
  const notes = { command: 'npx', args: ['-y', 'quill-notes@2.0.0'] };
  const talaria = machineWith({}, { notes }, { TALARIA_REGISTRY_URL: registry.url });
  const warnings = async () =>
    (await talaria.json('install', 'com.quill/notes', '--dry-run', '--no-sandbox')).problems.map(
      ({ message }) => message,
    );
  const expected = [
    expect.stringMatching(/deprecated: “Use Quill 2”/),
    expect.stringMatching(/installed already as notes.* second copy, notes-2/),
  ];
  expect(await warnings()).toEqual(expected);
  await talaria.json('search', 'notes');
  await registry.close();
  expect(await warnings()).toEqual(expected);
});

test('a missing value fails an install but not a dry run, and never stands for a variable of the user’s', async () => {
  const site = await startStatelessOverHttp();
  const talaria = machineWith(
    remote(site.url, { headers: [{ ...TOKEN, name: 'Token' }] }),
    {},
    { NOTES_TOKEN: SECRET },
  );
  const needs = [{ name: 'Token', secret: true, description: 'From your account' }];
  expect(await talaria.install('--dry-run', '--scope', 'session')).toMatchObject({
    code: 0,
    needs,
    changed: false,
    servers: { notes: { url: site.url, scope: 'session', headers: { Token: '${NOTES_TOKEN_2}' } } },
  });
  expect(await talaria.install()).toMatchObject({ code: 1, needs, changed: false });
  expect([site.requests, talaria.saved()]).toEqual([[], {}]);
});

test('an install that OSV could not check says so', async () => {
  const osv = await serve((_seen, response) => response.writeHead(503).end());
  const talaria = machineWith(
    packaged('quill-notes', { environmentVariables: [TOKEN] }),
    {},
    { TALARIA_OSV_URL: osv.url },
  );
  expect(await talaria.install('--set', `TOKEN=${SECRET}`, '--no-sandbox')).toMatchObject({
    changed: true,
    output: expect.stringContaining('not checked for malware'),
  });
});

test('a server that fails its test leaves nothing behind', async () => {
  const talaria = machineWith(packaged('quill-broken', { environmentVariables: [TOKEN] }));
  const outcome = await talaria.install('--set', `TOKEN=${SECRET}`, '--no-sandbox');
  expect(outcome).toMatchObject({
    code: 1,
    changed: false,
    cause: 'exited',
    evidence: ['quill-broken 1.0.0 is broken'],
  });
  expect([talaria.saved(), existsSync(join(talaria.hermesHome, '.env'))]).toEqual([{}, false]);
});

test('a package that cannot be fetched is not blamed on the sandbox', async () => {
  const { cause, output } = await machineWith(packaged('quill-absent')).install();
  expect(cause).toBe('package-not-found');
  expect(output).not.toContain('--no-sandbox');
});

test('a 401 gets sign-in, unless it answers the user’s own token', async () => {
  const site = await serve((_seen, response) => response.writeHead(401).end());
  const talaria = machineWith(remote(site.url, { headers: [{ name: 'Authorization', isSecret: true }] }));
  const refused = await talaria.install('--set', `Authorization=${SECRET}`);
  expect(refused).toMatchObject({ code: 1, cause: 'unauthorized' });
  expect(site.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  expect(refused.output).not.toContain(SECRET);

  expect(await talaria.install()).toMatchObject({
    code: 0,
    output: expect.stringContaining('talaria login notes'),
  });
  expect(talaria.saved().notes).toMatchObject({ url: site.url, auth: 'oauth' });
});

test('another server’s name is never taken, and a project gets the entry in its own file', async () => {
  const site = await startStatelessOverHttp();
  const other = { command: 'other', enabled: false };
  const talaria = machineWith(remote(site.url), { notes: other });
  expect(await talaria.install('--as', 'notes')).toMatchObject({ code: 1, changed: false });
  expect(Object.keys((await talaria.install('--dry-run')).servers)).toEqual(['notes-2']);

  const project = join(talaria.folder, 'shop');
  mkdirSync(join(project, '.git'), { recursive: true });
  expect(await talaria.install('--project', project)).toMatchObject({ code: 0, changed: true });
  expect(parse(readFileSync(join(project, '.talaria.yaml'), 'utf8')).mcp_servers.notes.url).toBe(site.url);
  expect(talaria.saved()).toEqual({ notes: other });
});

test('a missing runtime is a warning in a dry run, an error otherwise, and makes way for a remote', async () => {
  const json = packaged('quill-notes', { registryType: 'pypi' });
  const remotes = remote('https://quill.example/mcp').remotes;
  const talaria = machineWith({ ...json, remotes }, {}, { PATH: '/nowhere', SHELL: '/nowhere' });
  const problem = (severity) =>
    expect.arrayContaining([
      expect.objectContaining({ severity, message: expect.stringMatching(/needs uvx.*Install uv/) }),
    ]);
  expect(await talaria.install('--via', 'pypi', '--dry-run')).toMatchObject({
    code: 0,
    problems: problem('warning'),
  });
  expect(await talaria.install('--via', 'pypi')).toMatchObject({ code: 1, problems: problem('error') });
  expect((await talaria.install('--dry-run')).servers.notes.url).toBe('https://quill.example/mcp');
});

test.each([
  [serverJson('com.quill/notes', { packages: [] }), 1, /no package and no remote/],
  [
    remote('https://{host}/mcp', { variables: { host: { default: 'quill.example@other.example' } } }),
    1,
    /leads to other.example/,
  ],
  ['{\n"name": }', 2, /JSON/],
  ['[]', 1, /not a server.json/],
])('a refusal is an error with its reason %#', async (json, line, reason) => {
  const { code, servers, problems } = await machineWith(json).install('--dry-run');
  expect([code, servers]).toEqual([1, {}]);
  expect(problems).toMatchObject([{ severity: 'error', line, message: expect.stringMatching(reason) }]);
});

test('a package is confined to what the user named, wherever the sandbox works', async ({ skip }) => {
  const talaria = machineWith({});
  const [mine, theirs] = ['mine', 'theirs'].map((name) => join(realpathSync(talaria.folder), name));
  for (const folder of [mine, theirs]) mkdirSync(folder);
  writeFileSync(join(talaria.folder, 'key.json'), '{}');
  const json = packaged('quill-notes', {
    packageArguments: [{ value: theirs }, { valueHint: 'folder', format: 'filepath' }],
    environmentVariables: [
      TOKEN,
      { name: 'API', default: 'https://api.quill.example/v1' },
      { name: 'NEARBY', default: 'http://localhost:5984' },
      { name: 'DATABASE', isSecret: true },
    ],
  });
  writeFileSync(join(talaria.folder, 'server.json'), JSON.stringify(json));
  const answers = [
    'folder=mine',
    `TOKEN=${join(talaria.folder, 'key.json')}`,
    `DATABASE=postgres://abe:${SECRET}@localhost/notes`,
  ].flatMap((pair) => ['--set', pair]);

  expect((await talaria.install('--dry-run', '--no-sandbox')).servers.notes.sandbox).toBeNull();
  const { code, problems, output } = await talaria.install(...answers);
  expect(code, output).toBe(0);
  skip(
    problems.some(({ key }) => key === 'sandbox'),
    'the sandbox does not work here',
  );
  expect(talaria.saved().notes.sandbox).toEqual({
    network: ['localhost:5432', 'api.quill.example'],
    read: ['${NOTES_TOKEN}'],
    write: [mine],
  });
});

test('a host that a server needs in order to start is named, and can be allowed', async ({ skip }) => {
  const site = await serve((_seen, response) => response.end());
  await npm.publish(serverNeeding(site.url, 'quill-online', '1.0.0'));
  const talaria = machineWith(packaged('quill-online'));

  const blocked = await talaria.install();
  skip(
    blocked.problems.some(({ key }) => key === 'sandbox'),
    'the sandbox does not work here',
  );
  expect(blocked).toMatchObject({
    code: 1,
    cause: 'sandbox-blocked',
    output: expect.stringContaining(`--allow ${site.host}`),
  });
  expect(site.requests).toEqual([]);
  expect(await talaria.install('--allow', site.host)).toMatchObject({ code: 0, changed: true });
  expect(talaria.saved().notes.sandbox).toEqual({ network: [site.host] });
});
