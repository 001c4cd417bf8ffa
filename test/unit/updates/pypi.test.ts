import { expect, test } from 'vitest';
import { runnerOption } from '#core/packages/command-line';
import { askPypi, indexesOf } from '#core/updates/pypi';
import { withFreshIndex } from '#core/updates/uv-cache';

const [HOST, A, B] = ['host', 'a', 'b'].map((name) => `https://${name}.test/simple`);

test.each([
  ['uvx notes -i input.txt', {}, [HOST]],
  [`uvx notes --index-url ${A}`, {}, [HOST]],
  ['uvx notes', { UV_INDEX_URL: A }, [A]],
  [`uvx --index=own=${A} notes`, { UV_INDEX_URL: B }, [A, B]],
  [`uvx --from notes --default-index ${A} notes-mcp`, { UV_INDEX_URL: B }, [A]],
  [`uv tool run --extra-index-url ${A} notes`, {}, [A, HOST]],
  ['uvx notes', { UV_INDEX: `own=${A} ${B}` }, [A, B, HOST]],
])('%s with %j looks in %j', (line, env, indexes) => {
  const [command, ...args] = line.split(' ');
  expect(indexesOf({ command, args, env }, { UV_DEFAULT_INDEX: HOST })).toEqual(indexes);
});

test.each([
  ['npx', ['-p', 'notes', '--registry', A, 'notes-mcp', '--registry', B]],
  ['sh', ['-c', `npx --registry=${A} notes`]],
])('only the runner’s own option counts in %s %j', (command, args) => {
  expect(runnerOption(command, args, '--registry')).toEqual([A]);
});

/** `pages` maps an address to its text or its status. */
const ask = (indexes, pages) =>
  askPypi(
    async (address) => {
      const page = pages[address] ?? 404;
      return typeof page === 'number' ? new Response(null, { status: page }) : new Response(page);
    },
    indexes,
    'my-notes',
    new AbortController().signal,
  );

const FILES = [
  { filename: 'my-notes-1.0.tar.gz' },
  { filename: 'my_notes-1.1-1-py3-none-any.whl', yanked: 'broken' },
  { filename: 'my_notes-1.1.tar.gz', yanked: false },
  { filename: 'my_notes-2.0rc1-py3-none-any.whl', yanked: true },
];
const HTML = FILES.map(
  ({ filename, yanked }) =>
    `<a href="/f" data-requires-python=">=3.9"${yanked ? ' data-yanked=""' : ''}>\n${filename}</a><br>`,
).join('');

test.each([HTML, JSON.stringify({ files: FILES })])(
  'an index with only the simple API is read',
  async (page) => {
    const { releases } = await ask([A], { [`${A}/my-notes/`]: page });
    expect(releases.map(({ version, isWithdrawn }) => [version, isWithdrawn])).toEqual([
      ['1.0', false],
      ['1.1', false],
      ['2.0rc1', true],
    ]);
  },
);

test('the next index is asked only if the first has no such package', async () => {
  const second = { [`${B}/my-notes/`]: HTML };
  const first = (page) => ask([A, B], { ...second, [`${A}/my-notes/`]: page });
  expect((await first(404)).releases).toHaveLength(3);
  expect((await first('<a href="/f">my-notes-0.1.zip</a>')).releases).toMatchObject([{ version: '0.1' }]);
  await expect(first(401)).rejects.toThrow('a.test answered with HTTP 401');
  await expect(first('<a href="/login">Sign in</a>')).rejects.toThrow('does not answer as');
  await expect(ask([A.replace('//', '//me:100%@')], {})).rejects.toThrow('no package of that name');
});

test.each([
  ['C:\\bin\\uvx.exe', ['notes==2'], 'package-not-found', ['--refresh', 'notes==2']],
  ['uv', ['tool', 'run', 'notes==2'], 'package-not-found', ['tool', 'run', '--refresh', 'notes==2']],
  ['uvx', ['notes==2'], 'exited', undefined],
  ['npx', ['notes@2.0.0'], 'package-not-found', undefined],
])('%s %j, having failed as %s, is tried again with %j', (command, args, cause, again) => {
  const entry = { config: { transport: 'stdio', command, args } };
  expect(withFreshIndex(entry, { cause, evidence: [] })?.config.args).toEqual(again);
});
