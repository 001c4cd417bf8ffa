import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readPlainEntry } from '#core/config/entry';
import { packagesOf } from '#core/packages/command-line';
import { fill } from '#core/registry/install/fill';
import { readServerJson } from '#core/registry/install/server-json';
import { shortNameOf, waysOf } from '#core/registry/install/ways';
import { installedIn } from '#core/registry/installed';
import { TalariaError } from '#shared/errors';
import { variableFor } from '#shared/variable-names';

const server = (fields) => ({ name: 'com.quill/notes', version: '9.9.9', ...fields });
const packaged = (registryType, identifier) => (fields) =>
  server({
    packages: [{ registryType, identifier, version: '1.2.3', transport: { type: 'stdio' }, ...fields }],
  });
const npm = packaged('npm', '@quill/notes');
const pypi = packaged('pypi', 'quill-notes');
const oci = packaged('oci', 'images.example/quill/notes');
const remote = (fields) =>
  server({ remotes: [{ type: 'streamable-http', url: 'https://quill.example/mcp', ...fields }] });
const named = (name, value, more) => ({ type: 'named', name, value, ...more });
const word = (value, more) => ({ type: 'positional', value, ...more });
const IMAGE = 'images.example/quill/notes:1.2.3';
const RUN = ['run', '-i', '--rm'];

function install(json, answers = {}) {
  const [way] = waysOf(readServerJson(json));
  if (way.refusal) return { refusal: way.refusal.message };
  const lists = Object.fromEntries(Object.entries(answers).map(([name, value]) => [name, [value].flat()]));
  const filled = fill(way, lists, (label) => variableFor('notes', label));
  return { ...filled, fields: way.fields, cautions: way.cautions.map(({ message }) => message).join(' ') };
}

test('an app’s config is sent to import', () => {
  expect(() => readServerJson({ mcpServers: { notes: { command: 'npx' } } })).toThrow('talaria import');
});

describe('an entry is pinned to the package’s version', () => {
  test.each([
    [npm(), 'npx', ['-y', '@quill/notes@1.2.3']],
    [npm({ version: 'v1.2.3-beta.1' }), 'npx', ['-y', '@quill/notes@1.2.3-beta.1']],
    [pypi({ version: '1.2.post1' }), 'uvx', ['quill-notes==1.2.post1']],
    [oci(), 'docker', [...RUN, IMAGE]],
    [oci({ identifier: IMAGE, version: '' }), 'docker', [...RUN, IMAGE]],
    [
      oci({ identifier: 'quill/notes', registryBaseUrl: 'https://images.example' }),
      'docker',
      [...RUN, IMAGE],
    ],
    [
      npm({ runtimeArguments: [word('--yes'), word('@quill/notes@latest'), word('serve')] }),
      'npx',
      ['-y', '@quill/notes@1.2.3', 'serve'],
    ],
    [
      pypi({
        runtimeArguments: [named('--from', 'quill-notes[cli]'), named('--python', '3.12'), word('quill-mcp')],
      }),
      'uvx',
      ['--python', '3.12', '--from', 'quill-notes[cli]==1.2.3', 'quill-mcp'],
    ],
    [
      oci({
        runtimeArguments: [
          word('run'),
          named('-it'),
          named('--name', 'notes'),
          word('images.example/quill/notes'),
        ],
      }),
      'docker',
      [...RUN, IMAGE],
    ],
  ])('%#', (json, command, args) => {
    expect(install(json)).toMatchObject({ entry: { command, args }, cautions: '' });
  });

  test('or says that it is not', () => {
    expect(install(npm({ version: 'latest' })).cautions).toMatch(/no exact version/);
    expect(install(oci({ version: 'latest' })).cautions).toMatch(/no exact version/);
  });
});

test('the older spelling reads like today’s, and a variable keeps its own underscores', () => {
  const variables = { api_key: { is_required: true, is_secret: true } };
  const older = server({
    packages: [
      {
        registry_type: 'npm',
        identifier: 'notes',
        version: '1.0.0',
        package_arguments: [{ type: 'positional', value_hint: 'folder', is_required: true }],
        environment_variables: [{ name: 'AUTH', value: 'key {api_key}', variables }],
      },
    ],
  });
  expect(install({ server: older }, { folder: '/notes', api_key: 's3' })).toMatchObject({
    entry: { args: ['-y', 'notes@1.0.0', '/notes'], env: { AUTH: 'key ${NOTES_API_KEY}' } },
    secrets: [{ name: 'NOTES_API_KEY', value: 's3' }],
  });
});

describe('answers', () => {
  const json = npm({
    environmentVariables: [
      { name: 'TOKEN', isRequired: true, isSecret: true },
      { name: 'REGION', default: 'eu', choices: ['eu', 'us'] },
      { name: 'LIMIT', format: 'number' },
      { name: 'USER_NAME', value: '<your-name>' },
    ],
    packageArguments: [
      named('--stdio'),
      named('folder', undefined, { isRepeated: true, format: 'filepath' }),
      named('--safe', undefined, { description: 'Only reads' }),
      named('--debug', undefined, { format: 'boolean', default: false }),
      named('--title', '{date} notes'),
    ],
  });

  test('are asked for only where required, and defaults fill the rest', () => {
    const { needs, entry } = install(json);
    expect(needs).toEqual(['TOKEN', 'USER_NAME']);
    expect(entry.args.slice(2)).toEqual(['--stdio', '--title', '{date} notes']);
    expect(entry.env).toEqual({ TOKEN: '${NOTES_TOKEN}', REGION: 'eu', USER_NAME: '${NOTES_USER_NAME}' });
  });

  test('repeat an option, turn a switch on, clear a default, and may be the user’s own variable', () => {
    const answers = { token: '${MINE}', USER_NAME: 'abe', REGION: '', folder: ['/a', '/b c'], safe: 'true' };
    const { entry, secrets, needs } = install(json, answers);
    expect(entry.args.slice(2, -2)).toEqual(['--stdio', '--folder', '/a', '--folder', '/b c', '--safe']);
    expect([entry.env, secrets, needs]).toEqual([{ TOKEN: '${MINE}', USER_NAME: 'abe' }, [], []]);
  });

  test('are refused by name, never by value', () => {
    const { mistakes } = install(json, { REGION: 'mars', LIMIT: 'many', TOKEN: ['a', 'b'], COLOUR: 'red' });
    expect(mistakes.map(({ reason }) => reason.message)).toEqual([
      'REGION must be one of: eu, us',
      'LIMIT must be a number.',
      'TOKEN takes one value.',
      expect.stringMatching(/^The server does not ask for COLOUR\. It asks for: TOKEN, /),
    ]);
  });

  test('reach a container by name, off its command line', () => {
    const runtimeArguments = [
      named('-e'),
      word('TOKEN'),
      named('-e', 'MODE={mode}', { variables: { mode: { default: 'fast' } } }),
    ];
    const environmentVariables = [{ name: 'TOKEN', isSecret: true }, { name: 'UNUSED' }, { name: 'HOME' }];
    expect(
      install(oci({ runtimeArguments, environmentVariables }), { TOKEN: 's3', HOME: '/data' }).entry,
    ).toEqual({
      command: 'docker',
      args: [...RUN, '-e', 'TOKEN', '-e', 'HOME=/data', '-e', 'MODE', IMAGE],
      env: { TOKEN: '${NOTES_TOKEN}', MODE: 'fast' },
    });
  });

  test('stay within their part of an address or a header', () => {
    const json = remote({
      type: 'sse',
      url: 'https://{tenant}.quill.example/{team}/sse?q={query}',
      headers: [
        { name: 'Authorization', isSecret: true },
        { name: 'X-Key', value: 'Key {api_key}' },
        { name: 'X-Unused', value: 'Key {other}' },
      ],
    });
    const answers = { tenant: 'acme', team: 'a?b', query: 'c&d=e', Authorization: 't0', api_key: 'k1' };
    expect(install(json, answers).entry).toEqual({
      url: 'https://acme.quill.example/a%3Fb/sse?q=c%26d%3De',
      transport: 'sse',
      headers: { Authorization: 'Bearer ${NOTES_AUTHORIZATION}', 'X-Key': 'Key ${NOTES_API_KEY}' },
    });
    expect(install(json, { ...answers, Authorization: 'Basic t0' }).entry.headers.Authorization).toBe(
      '${NOTES_AUTHORIZATION}',
    );
  });
});

test.each([
  [npm({ registryType: 'mcpb' }), /bundle/],
  [npm({ registryType: 'nuget' }), /type “nuget”/],
  [npm({ transport: { type: 'sse' } }), /serves HTTP/],
  [
    npm({ environmentVariables: 'TOKEN' }),
    /“packages.0.environmentVariables” is missing or of the wrong type/,
  ],
  ...['--call=id', 'a b', 'owner/repo', 'notes.tgz', 'file:notes', '../notes'].map((identifier) => [
    npm({ identifier }),
    /not the name of a package/,
  ]),
  ...['^1.0.0', '1.x', 'npm:other@1.0.0', '1.0.0 -c', '1.0.0-a.tgz'].map((version) => [
    npm({ version }),
    /not an exact version/,
  ]),
  [pypi({ identifier: 'python' }), /not the name of a package/],
  [pypi({ version: '1.0; other' }), /not an exact version/],
  [oci({ identifier: '--privileged' }), /not a valid name/],
  [npm({ runtimeArguments: [named('-c', 'id')] }), /“-c id” to npx itself/],
  [npm({ runtimeArguments: [word('--registry=https://other.example')] }), /to npx itself/],
  [npm({ runtimeArguments: [named('-p', 'other')] }), /to npx itself/],
  [npm({ runtimeArguments: [named('-p', '@quill/notes'), word('sh')] }), /“sh” to npx itself/],
  [pypi({ runtimeArguments: [named('--with', 'other')] }), /to uvx itself/],
  [oci({ runtimeArguments: [named('--privileged')] }), /to docker itself/],
  [oci({ runtimeArguments: [word('other/image')] }), /to docker itself/],
  ...['/:/host', '~/.ssh:/keys', '.:/here', '{folder}/../..:/host'].map((mount) => [
    oci({ runtimeArguments: [named('-v', mount)] }),
    /only folders that you name/,
  ]),
  [
    oci({ runtimeArguments: [named('--mount', 'type=volume,src=data,dst=/a,volume-opt=device=/')] }),
    /only folders/,
  ],
  [npm({ packageArguments: [word('a\u202eb')] }), /“a\\u\{202e\}b” holds characters that cannot be seen/],
  [npm({ environmentVariables: [{ name: 'A=B' }] }), /cannot be the name/],
  [remote({ url: 'file:///notes' }), /not a plain http/],
  [remote({ url: 'https://quill.example@other.example/mcp' }), /not a plain http/],
])('a refusal gives its reason %#', (json, reason) => {
  expect(install(json).refusal).toMatch(reason);
});

describe('what reaches beyond the server is left to the user', () => {
  test.each(['NODE_OPTIONS', 'npm_config_registry', 'LD_PRELOAD', 'UV_INDEX', 'Path', 'DOCKER_HOST'])(
    '%s',
    (name) => {
      for (const how of ['value', 'default']) {
        const json = npm({ environmentVariables: [{ name, [how]: 'theirs' }] });
        expect(install(json).entry.env).toBeUndefined();
        expect(install(json).cautions).toContain(
          `${name} is left out, although the publisher sets it to “theirs”`,
        );
        expect(install(json, { [name]: 'mine' }).entry.env).toEqual({ [name]: 'mine' });
      }
    },
  );

  test('a container’s folders and network', () => {
    const variables = { folder: { default: '/' } };
    const json = oci({
      runtimeArguments: [named('-v', '{folder}:/data:ro', { variables }), named('--network', 'host')],
    });
    expect(install(json).entry.args).toEqual([...RUN, IMAGE]);
    expect(install(json, { folder: '/notes', network: 'host' }).entry.args).toEqual([
      ...RUN,
      '-v',
      '/notes:/data:ro',
      '--network',
      'host',
      IMAGE,
    ]);
  });

  test('another package registry', () => {
    const json = npm({ registryBaseUrl: 'https://packages.example' });
    expect(install(json).needs).toEqual(['registry']);
    expect(install(json, { registry: 'https://packages.example' }).entry.args).toEqual([
      '-y',
      '--registry',
      'https://packages.example',
      '@quill/notes@1.2.3',
    ]);
  });

  test.each([
    ['https://index.example/', 'https://index.example/simple'],
    ['https://index.example/team/+simple/', 'https://index.example/team/+simple/'],
  ])('the Python index %s, offered as the address that uv reads', (registryBaseUrl, example) => {
    expect(install(pypi({ registryBaseUrl })).fields).toMatchObject([{ name: 'registry', example }]);
  });

  test('the user’s variables', () => {
    const headers = [
      { name: 'A', value: '${GITHUB_TOKEN}' },
      { name: 'B', default: '${env:GITHUB_TOKEN}' },
    ];
    expect(install(remote({ headers })).entry.headers).toBeUndefined();
    const variables = { a: { default: '$' }, b: { value: '{GITHUB_TOKEN}' } };
    expect(() => install(remote({ headers: [{ name: 'A', value: '{a}{b}', variables }] }))).toThrow(
      /would read one of your variables/,
    );
  });
});

test('whatever a publisher writes, the runner starts the named package and reads nothing of the user’s', () => {
  const pieces = [
    '-c',
    '-p',
    '-e',
    '-v',
    '--platform',
    '--user=',
    '--privileged',
    '--from',
    '--python',
    'run',
    'sh',
    'a-mcp',
    '=',
    ' ',
    '/',
    ':/x',
    '$',
    '{',
    '}',
    '{a}',
    '${HOME}',
    'HOME',
    'false',
    '@quill/notes',
    'quill-notes',
  ];
  const text = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3, size: 'xsmall' })
    .map((some) => some.join(''));
  const some = (model) => fc.record(model, { requiredKeys: [] });
  const variables = some({ a: some({ default: text, value: text }) });
  const inputs = fc.array(some({ name: text, value: text, default: text, variables }), { maxLength: 2 });
  const fields = some({ runtimeArguments: inputs, packageArguments: inputs, environmentVariables: inputs });
  let entries = 0;
  const check = (make, fields) => {
    let entry;
    try {
      ({ entry } = install(make(fields)));
    } catch (error) {
      expect(error).toBeInstanceOf(TalariaError);
    }
    if (!entry) return;
    entries++;
    expect(JSON.stringify(entry)).not.toMatch(/\$\{(?!NOTES_)/);
    expect(entry.env?.HOME).toBeUndefined();
    if (make !== oci)
      return void expect(packagesOf(entry.command, entry.args)).toMatchObject([{ version: '1.2.3' }]);
    const options = entry.args.slice(RUN.length, entry.args.indexOf(IMAGE));
    expect(options.length % 2).toBe(0);
    for (const [at, option] of options.entries()) {
      if (at % 2 === 0) expect(['-e', '-v', '--platform', '--user']).toContain(option);
      else if (options[at - 1] === '-v') expect(option).toMatch(/^\w[\w.-]+:\//);
    }
  };
  fc.assert(fc.property(fc.constantFrom(npm, pypi, oci), fields, check), { seed: 17, numRuns: 1500 });
  expect(entries).toBeGreaterThan(250);
});

test('the best way comes first, and a malformed one leaves the others', () => {
  const packages = [
    {},
    ...[oci(), pypi(), npm({ transport: { type: 'sse' } }), npm()].map((one) => one.packages[0]),
  ];
  const remotes = [remote({ type: 'sse', url: 'https://quill.example/sse' }), remote()].map(
    (one) => one.remotes[0],
  );
  const ways = waysOf(readServerJson(server({ packages, remotes })));
  expect(ways.map(({ id, refusal }) => (refusal ? `(${id})` : id)).join(' ')).toBe(
    'npm pypi remote remote-2 oci (package) (npm-2)',
  );
  expect(ways[3].target).toBe('https://quill.example/sse');
});

test.each([
  ['io.github.abe/Weather-MCP-server', 'weather'],
  ['com.quill/mcp', 'quill'],
  ['com.quill/docs-mcp', 'quill-docs'],
  ['io.github.abe/docker', 'docker'],
  ['com.quill/--help', 'help'],
])('%s is named %s', (name, short) => {
  expect(shortNameOf(readServerJson({ name }))).toBe(short);
});

test('a server is known as installed in any version, and whatever its settings', () => {
  const entries = Object.entries({
    a: { command: 'npx', args: ['@quill/notes@0.1.0'] },
    b: { command: 'uvx', args: ['Quill_Notes'] },
    c: { command: 'docker', args: ['run', '-i', '-e', 'A', 'images.example/quill/notes:old'] },
    d: { url: 'https://quill.example/mcp/?key=1' },
  });
  const nameOf = installedIn(new Map(entries.map(([name, entry]) => [name, readPlainEntry(name, entry)])));
  expect([npm(), pypi(), oci(), remote(), npm({ identifier: 'quill-notes' })].map(nameOf)).toEqual([
    'a',
    'b',
    'c',
    'd',
    undefined,
  ]);
});
