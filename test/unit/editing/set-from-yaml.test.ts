import { expect, test } from 'vitest';
import { setFromYaml } from '#core/editing/set-from-yaml';

test.each([
  ['timeout', '30', 30],
  ['enabled', 'no', false],
  ['ssl_verify', '/etc/ca.pem', '/etc/ca.pem'],
  ['args', '[--python, 3.10, 0123, no]', ['--python', '3.10', '0123', 'no']],
  ['args', '-y "a b" 3.10', ['-y', 'a b', '3.10']],
  ['env.VERSION', '3.10', '3.10'],
  ['env', '{ID: 1234567890123456789}', { ID: '1234567890123456789' }],
  ['sampling', '{max_rpm: 5, model: 4.10, enabled: off}', { max_rpm: 5, model: '4.10', enabled: false }],
  ['tools.include', '[]', []],
  ['env.A', '"pass #1"', 'pass #1'],
  ['env.EMPTY', '""', ''],
])('%s %s is typed by its key', (key, yaml, value) => {
  expect(setFromYaml('a', key, yaml)).toEqual({ op: 'set', server: 'a', path: key.split('.'), value });
});

test('a variable’s name may hold dots', () => {
  expect(setFromYaml('a', 'env.spring.profile', 'x').path).toEqual(['env', 'spring.profile']);
});

test('null removes a key, even an unknown one', () => {
  expect(setFromYaml('a', 'timout', 'null')).toEqual({ op: 'unset', server: 'a', path: ['timout'] });
});

test.each([
  ['timout', '5', /'timeout'/],
  ['tools', '{exlude: [a]}', /'exclude'/],
  ['tools.exclude', '*', /not YAML/],
  ['env.A', '', /no value/],
  ['env.A', '#fff', /no value/],
  ['env.A', 'pass #1', /quotes/],
  ['env.A', '&a b', /quotes/],
  ['env.A', 'two\nlines', /quotes/],
  ['tools..ask', 'a', /not a key/],
])('%s %j is refused', (key, yaml, cause) => {
  expect(() => setFromYaml('a', key, yaml)).toThrow(cause);
});
