import { expect, test } from 'vitest';
import { proxyFor } from '#node/network/proxy-choice';

test.each([
  ['https://a.test', { HTTPS_PROXY: 'one:1', HTTP_PROXY: 'two:2', ALL_PROXY: 'three:3' }, 'http://one:1'],
  ['https://a.test', { HTTP_PROXY: 'two:2', ALL_PROXY: 'three:3' }, 'http://two:2'],
  ['https://a.test', { HTTPS_PROXY: '', all_proxy: 'socks5://three:3' }, 'socks5://three:3'],
  ['http://a.test', { HTTPS_PROXY: 'one:1' }, undefined],
  ['http://[::1]:80', { ALL_PROXY: 'three:3' }, undefined],
])('%s under %j goes through %s', (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});

test.each([
  ['*', 'a.test', true],
  ['b.test, A.test', 'a.test', true],
  ['a.test', 'deep.a.test', true],
  ['.a.test', 'a.test', true],
  ['*.a.test', 'deep.a.test.', true],
  ['a.test', 'aa.test', false],
  ['a.test:443', 'a.test', true],
  ['a.test:8443', 'a.test', false],
  ['10.0.0.0/8', '10.20.30.40', true],
  ['10.0.0.0/8', '11.0.0.1', false],
  ['10.0.0.0/8', 'a.test', false],
  ['10.0.0.0/99,nonsense/8', '10.0.0.1', false],
  ['10.0.0.1', '110.0.0.1', false],
  ['10.0.0.1:8443', '10.0.0.1:8443', true],
  ['fd00::/8', '[fd12::1]', true],
  ['fd12:0:0::1', '[fd12::1]', true],
  ['[fd12::1]:8443', '[fd12::1]', false],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, host, isExempt) => {
  expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: 'one:1', NO_PROXY }) === undefined).toBe(
    isExempt,
  );
});
