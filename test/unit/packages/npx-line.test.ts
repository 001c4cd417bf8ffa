import { expect, test } from 'vitest';
import { readNpxLine, withoutCmd } from '#core/packages/npx-line';

function read(line) {
  const [first, ...rest] = line.split(' ');
  const { command, args } = withoutCmd(first, rest);
  return readNpxLine(command, args);
}

test.each([
  ['npx -y notes', { name: 'notes', wanted: '*', version: null, command: null, args: [] }],
  ['npx @acme/notes@v1.2.3 -y -- x', { name: '@acme/notes', version: '1.2.3', args: ['-y', '--', 'x'] }],
  ['/opt/node/bin/npx --yes -q notes@^1', { wanted: '^1', version: null }],
  ['cmd /c npx -y notes@next', { wanted: 'next', written: 'notes@next' }],
  ['npx -y --package=kit@2.0.0 -- serve --stdio', { name: 'kit', command: 'serve', args: ['--stdio'] }],
])('%s starts from the store', (line, expected) => expect(read(line)).toMatchObject(expected));

test.each([
  'npx',
  'npx -y github:acme/notes',
  'npx -y acme/notes',
  'npx -y ./notes',
  'npx -y notes.tgz',
  'npx -y notes@npm:other',
  'npx --registry=http://127.0.0.1:2 notes',
  'npx -p one -p two serve',
  'npx -c notes',
  'npx -y -- --registry=x',
  'bunx notes',
])('%s is left to its own command', (line) => expect(read(line)).toBeNull());
