import { expect, test } from 'vitest';
import { packagesOf } from '#core/packages/command-line';

function named(line) {
  const [command, ...args] = Array.isArray(line) ? line : line.split(' ');
  return packagesOf(command, args).map(({ ecosystem, name, version }) =>
    [ecosystem, name, version ?? []].flat().join(' '),
  );
}

test.each([
  ['npx -y server /data', 'npm server'],
  ['npx -y @scope/name@1.2.3', 'npm @scope/name 1.2.3'],
  ['npx name@v1.2.3-beta.1+build', 'npm name 1.2.3-beta.1'],
  ['npx name@=1.2.3', 'npm name 1.2.3'],
  ['npx alias@npm:@scope/real@2.0.0', 'npm @scope/real 2.0.0'],
  ['npx --registry http://localhost:1 --loglevel=warn -y name', 'npm name'],
  ['npx -y -- name --package other', 'npm name'],
  ['npx name -p 3000', 'npm name'],
  ['npx -p a@1.0.0 --package=b --package b command', 'npm a 1.0.0', 'npm b'],
  ['npx -c command -p name', 'npm name'],
  ['/usr/local/bin/npx name', 'npm name'],
  [['C:\\Program Files\\nodejs\\NPX.CMD', 'name'], 'npm name'],
  ['cmd /c npx -y name', 'npm name'],
  [['cmd.exe', '/d', '/C', 'C:\\node\\npx.cmd -y name'], 'npm name'],
  [['bash', '-lc', 'cd /srv && DEBUG=1 exec npx -y "name@1.0.0" | tee log'], 'npm name 1.0.0'],
  ['env -u HOME DEBUG=1 npx name', 'npm name'],
  ['npm exec --yes -- name --package other', 'npm name'],
  ['npm --prefix /srv x command --package name', 'npm name'],
  ['bunx --bun name@1.0.0', 'npm name 1.0.0'],
  ['bun x name', 'npm name'],
  ['pnpm dlx --reporter silent name', 'npm name'],
  ['pnpm --package=name dlx command', 'npm name'],
  ['yarn dlx -q name', 'npm name'],
  ['uvx Some_Server.Git --repository /srv', 'PyPI some-server-git'],
  ['uvx name[cli,http]==1.2.3', 'PyPI name 1.2.3'],
  ['uvx name@0.6', 'PyPI name 0.6'],
  [['uvx.exe', '--from', 'name [cli] == 1.0rc1 ; python_version > "3"', 'command'], 'PyPI name 1.0rc1'],
  ['uvx -p 3.12 --index-url http://localhost:1 name', 'PyPI name'],
  ['uvx --with a>=1,<2,b[x,y]==3 name', 'PyPI name', 'PyPI a', 'PyPI b 3'],
  ['uvx --from git+https://example.test/repo --with extra command', 'PyPI extra'],
  ['uv --directory /srv tool run --from=name==1 command', 'PyPI name 1'],
  ['uv run --with name command', 'PyPI name'],
  ['pipx run --python python3.12 name', 'PyPI name'],
  ['pipx run --spec name==2.0 command', 'PyPI name 2.0'],
])('finds what %s downloads', (line, ...expected) => {
  expect(named(line)).toEqual(expected);
});

test.each(['latest', 'next', '^1.2.3', '~1.2.3', '1', '1.2', '1.x', '>=1.0.0', '*', ''])(
  'the npm tag or range "%s" is not a version',
  (wanted) => expect(named(`npx name@${wanted}`)).toEqual(['npm name']),
);

test.each(['@latest', '>=1.0', '~=1.0', '==1.*', '!=1.0', '==1.0,<2'])(
  'the PyPI tag or range "%s" is not a version',
  (wanted) => expect(named(`uvx name${wanted}`)).toEqual(['PyPI name']),
);

test.each([
  'node server.js',
  'npx',
  'npx -y',
  'npx ./server',
  'npx /srv/server',
  'npx C:\\srv\\server',
  'npx owner/repo',
  'npx github:owner/repo',
  'npx git@example.test:owner/repo.git',
  'npx https://user:password@example.test/name.tgz',
  'npx name-1.0.0.tgz',
  'npx name@file:../name',
  'npx -p ./local command',
  'npx ${PACKAGE}',
  'npm run name',
  'pnpm exec name',
  'uv run server',
  'uvx --from . command',
  'uvx --from name@git+https://example.test/repo command',
  'uvx name-1.0-py3-none-any.whl',
  'pipx run script.py',
  'pipx list',
  'sh server.sh',
  'sh -c ${',
])('%s names no package', (line) => expect(named(line)).toEqual([]));
