import { expect, test } from 'vitest';
import { allowsHost } from '#core/sandbox/hosts';
import { canonicalHost, parseHostRule, ruleFor } from '#shared/sandbox';

test.each([
  ['api.example.com', 'api.example.com', 8443, true],
  ['API.Example.com.', 'api.EXAMPLE.com', 443, true],
  ['api.example.com', 'api.example.com.', 443, true],
  ['api.example.com', 'api.example.com.evil.test', 443, false],
  ['example.com', 'api.example.com', 443, false],
  ['*.example.com', 'a.b.example.com', 443, true],
  ['*.example.com', 'example.com', 443, false],
  ['*.example.com', 'notexample.com', 443, false],
  ['*.example.com', 'evil.test/.example.com', 443, false],
  ['*.example.com', 'evil.test\0.example.com', 443, false],
  ['*.example.com:443', 'a.example.com', 22, false],
  ['bücher.example', 'xn--bcher-kva.example', 443, true],
  ['*.xn--bcher-kva.example', 'www.BÜCHER.example', 443, true],
  ['127.0.0.1:5432', 'localhost', 5432, true],
  ['localhost:5432', '::1', 5432, true],
  ['localhost:5432', '127.0.0.1', 5433, false],
  ['2001:db8::1', '[2001:DB8:0::1]', 443, true],
  ['[2001:db8::1]:22', '2001:db8::1', 22, true],
  ['[2001:db8::1]:22', '2001:db8::1', 23, false],
  ['*', 'example.com', 22, true],
  ['*', '203.0.113.7', 443, true],
  ['*', '2001:db8::1', 443, true],
  ['*:443', 'example.com', 80, false],
])('%s and %s, port %d: %s', (rule, host, port, isAllowed) => {
  expect(allowsHost([rule], host, port, true)).toBe(isAllowed);
});

test('* leaves out local names, and the addresses that the proxy finds private', () => {
  const local = ['localhost.', 'a.localhost', 'printer', 'NAS.local', 'db.internal'];
  expect(local.filter((host) => allowsHost(['*'], host, 80, true))).toEqual([]);
  expect([['*'], ['10.1.2.3']].map((rules) => allowsHost(rules, '10.1.2.3', 80, false))).toEqual([
    false,
    true,
  ]);
});

test('what is not a host is not a rule', () => {
  const texts = ['', 'https://a.test', 'a.test/x', 'me@a.test', 'a.test:0', 'a.test:70000', 'a.test:', 'a b'];
  const patterns = ['a.*.test', '*a.test', '*.', '*.10.0.0.1', '10.0.0.0/8', 'a..test', 'a.test,b.test'];
  expect([...texts, ...patterns].filter(parseHostRule)).toEqual([]);
});

test('a host that a server invents cannot become markup or a wider rule', () => {
  expect(['*', '*.a.test', '<b>', 'a\nb', '${KEY}', 'a'.repeat(300)].filter(canonicalHost)).toEqual([]);
});

test('the rule that is offered names the port, except on the web', () => {
  expect([ruleFor('a.test', 443), ruleFor('a.test', 22), ruleFor('[::1]', 80)]).toEqual([
    'a.test',
    'a.test:22',
    '[::1]:80',
  ]);
  // Without the port, one click would open every port of this machine.
  for (const host of ['0.0.0.0', '::', '::ffff:127.0.0.1', '::ffff:0.0.0.0'].map(canonicalHost))
    expect(ruleFor(host, 80)).toBe(`${host}:80`);
});
