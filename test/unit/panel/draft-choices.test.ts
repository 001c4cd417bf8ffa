import { expect, test } from 'vitest';
import { blanksOf } from '#core/apps/import/blanks';
import { editOf, isComplete, NO_CHOICES, openingsOf } from '../../../renderer/features/add-server/choices';

function fill(entry, typed, variables = []) {
  const draft = { name: 'web', entry, blanks: blanksOf(entry), variables };
  const choices = { ...NO_CHOICES, values: new Map([[openingsOf(draft, NO_CHOICES)[0].id, typed]]) };
  const { operations, secrets } = editOf([draft], choices);
  return { entry: operations[0].entry, secrets, complete: isComplete(draft, choices) };
}

test.each([
  ['acme', 'https://acme.x.test/wiki'],
  ['acme.x.test', 'https://acme.x.test/wiki'],
  ['http://acme.y.test/', 'http://acme.y.test/wiki'],
  ['https://acme.x.test/docs', 'https://acme.x.test/docs'],
])('%s typed for a part of a host gives %s', (typed, url) => {
  expect(fill({ url: 'https://your-company.x.test/wiki' }, typed).entry).toEqual({ url });
});

test.each([
  ['Bearer YOUR_KEY', []],
  ['Bearer ${KEY}', [{ name: 'KEY', source: null }]],
])('a scheme typed for %s is not doubled', (Authorization, variables) => {
  const { secrets } = fill({ url: 'https://x.test', headers: { Authorization } }, 'bearer abc', variables);
  expect(secrets).toMatchObject([{ value: 'abc' }]);
});

test('a scheme is kept where the entry has none', () => {
  const { secrets } = fill({ url: 'https://x.test', headers: { Authorization: '<KEY>' } }, 'Bearer abc');
  expect(secrets).toMatchObject([{ value: 'Bearer abc' }]);
});

test('a variable whose placeholder is left empty is left out, and an argument is required', () => {
  const { entry, complete } = fill({ command: 'run', env: { A: '<key>', B: '1' } }, ' ');
  expect([entry.env, complete]).toEqual([{ B: '1' }, true]);
  expect(fill({ command: 'run', args: ['<folder>'] }, '').complete).toBe(false);
});
