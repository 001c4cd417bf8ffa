import { expect, test } from 'vitest';
import { movedUrl, usualEndpoints } from '#core/fixes/urls';
import { pinArguments } from '#core/packages/pin';

test.each([
  ['npm', 'npx', ['-y', 'tool@latest', 'tool'], ['-y', 'tool@2.0.0', 'tool']],
  ['npm', 'npx', ['--cache', 'tool', 'tool'], ['--cache', 'tool', 'tool@2.0.0']],
  ['npm', 'npx', ['--package=tool@^1', 'tool'], ['--package=tool@2.0.0', 'tool']],
  ['npm', 'sh', ['-c', 'cd x && npx -y tool --flag'], ['-c', 'cd x && npx -y tool@2.0.0 --flag']],
  ['PyPI', 'uvx', ['--from', 'Tool[cli]>=1', 'tool'], ['--from', 'Tool[cli]==2.0.0', 'tool']],
  ['PyPI', 'pipx', ['run', 'tool'], ['run', 'tool==2.0.0']],
  ['npm', 'npx', ['${PACKAGE}'], undefined],
])('pinning changes only the word that names the package: %s %s %j', (ecosystem, command, args, pinned) => {
  expect(pinArguments(command, args, { ecosystem, name: 'tool', version: '2.0.0' })).toEqual(pinned);
});

test('the nearest endpoints come first, and the one that failed is left out', () => {
  const paths = usualEndpoints('https://site.test/team/mcp?a=1').map((url) =>
    url.slice('https://site.test'.length),
  );
  expect(paths.slice(0, 3)).toEqual(['/team/sse?a=1', '/mcp?a=1', '/sse?a=1']);
});

test.each([
  ['http://a.test/mcp?x=1', 'https://a.test/mcp', 'https://a.test/mcp?x=1'],
  ['https://a.test/mcp', 'https://b.test:8443/v2', 'https://b.test:8443/v2'],
  ['https://a.test/mcp', 'http://a.test/mcp', undefined],
])('%s redirected to %s becomes %s', (from, to, moved) => {
  expect(movedUrl(from, new URL(from), new URL(to))).toBe(moved);
});
