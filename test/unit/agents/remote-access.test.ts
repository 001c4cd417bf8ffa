import { expect, test } from 'vitest';
import { labelOf, planRemote, readAddress, readHostName, viewOfRemote } from '#shared/remote-access';

const OWN = ['127.0.0.1', '::1', '198.51.100.1', 'fd00::1', 'fe80::1'];
const plan = (listen, allowHosts = []) => planRemote({ listen, allowHosts }, 7411, () => OWN);

test.each([
  [['198.51.100.1', '198.51.100.1:7411', '127.0.0.1'], ['198.51.100.1:7411']],
  [
    ['FD00:0::1', '[fd00::1]', '[fd00::1]:80'],
    ['[fd00::1]:7411', '[fd00::1]:80'],
  ],
  [['0.0.0.0', '198.51.100.1'], ['198.51.100.1:7411']],
  [['0.0.0.0:80'], ['127.0.0.1:80', '198.51.100.1:80']],
  [['::'], ['[::1]:7411', '198.51.100.1:7411', '[fd00::1]:7411']],
])('%j listens on %j', (listen, expected) => {
  expect(plan(listen).addresses.map(labelOf)).toEqual(expected);
});

test.each([
  '',
  '0',
  '7411',
  ':7411',
  'eth0',
  '198.51.100',
  '198.51.100.256',
  '198.51.100.1/24',
  '198.51.100.1:0',
  '198.51.100.1:65536',
  'http://198.51.100.1',
  'fe80::1%eth0',
])('“%s” is no address', (text) =>
  expect(readAddress(text).message).toContain(`“${text}” is not an address`),
);

test.each(['', '*', '*.test', '.test', 'a b', 'a.test:7411', 'http://a.test', 'a.test/mcp', 'me@a.test'])(
  '“%s” is no host name',
  (text) => expect(readHostName(text).message).toContain(`“${text}” is not a host name`),
);

test('a name is spelt as clients send it, and gets the ports that other machines can reach', () => {
  expect(viewOfRemote(plan([], ['Bücher.Test']), 7411).urls).toEqual(['http://xn--bcher-kva.test:7411/mcp']);
  expect(viewOfRemote(plan(['0.0.0.0:80'], ['a.test']), 7411).urls).toEqual([
    'http://a.test:80/mcp',
    'http://198.51.100.1:80/mcp',
  ]);
});
