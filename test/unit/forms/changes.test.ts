import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { clashesOf, operationsOf, settle } from '../../../renderer/features/server-settings/changes';
import { applyDottedEdit, dotted } from '../../../renderer/features/server-settings/masked-text';
import { mistakeIn, valueIn } from '../../../renderer/features/server-settings/values';

const text = (text) => ({ shape: 'text', text });
const list = (items) => ({ shape: 'list', items });
const pairs = (...rows) => ({ shape: 'pairs', pairs: rows.map(([name, value]) => ({ name, value })) });
const written = (key, from, to) =>
  operationsOf('s', key, { from, to }).map(({ path, value }) => [path.join('/'), value]);

describe('a field writes', () => {
  test.each([
    ['timeout', text(''), text(' 1.5 '), [['timeout', 1.5]]],
    ['timeout', text('30'), text('${WAIT}'), [['timeout', '${WAIT}']]],
    ['timeout', text('30'), text(''), [['timeout', undefined]]],
    ['timeout', text('30'), text('30 '), []],
    ['sampling.model', text(''), text('3.10'), [['sampling/model', '3.10']]],
    ['sampling.model', text(''), text('true'), [['sampling/model', 'true']]],
    ['ssl_verify', text('ca.pem'), text('false'), [['ssl_verify', false]]],
    ['args', list(['-y']), list(['-y', '']), [['args', ['-y', '']]]],
    ['tools.include', list(null), list(['']), []],
    ['tools.include', list(['a']), list([]), [['tools/include', []]]],
    ['tools.exclude', list(['a']), list([]), [['tools/exclude', undefined]]],
    ['env', pairs(['A', '1']), pairs(['A', '1'], ['a.b', '0123'], ['', '']), [['env/a.b', '0123']]],
    ['env', pairs(), pairs(['__proto__', 'x']), [['env/__proto__', 'x']]],
  ])('%s: %j to %j', (key, from, to, expected) => expect(written(key, from, to)).toEqual(expected));

  test('a value of the wrong shape is dropped before its replacement is written', () => {
    const from = valueIn({ written: { env: ['A=1'] } }, 'env');
    expect(from).toEqual(text('["A=1"]'));
    expect(written('env', from, pairs(['A', '1']))).toEqual([
      ['env', undefined],
      ['env/A', '1'],
    ]);
  });

  test('nothing that would lose a row', () => {
    expect(mistakeIn(pairs(['A', '1'], ['A ', '2']))).toBe('twice');
    expect(mistakeIn(pairs(['', '1']))).toBe('nameless');
    expect(mistakeIn(pairs(['A', ''], ['', ''], ['', '']))).toBeUndefined();
  });
});

describe('a hand edit', () => {
  const change = { from: pairs(['A', '1'], ['B', '1']), to: pairs(['A', 'mine'], ['B', 'mine']) };
  const file = pairs(['A', 'theirs'], ['B', '1'], ['C', 'theirs']);

  test('clashes only where both changed the same name to different values', () => {
    expect(clashesOf('env', change, file)).toEqual([{ name: 'A', theirs: 'theirs' }]);
    expect(clashesOf('env', change, change.to)).toEqual([]);
  });

  test.each(['mine', 'theirs'])('settled for %s keeps what only one side changed', (winner) => {
    const settled = settle('env', change, file, winner);
    expect(settled.to).toEqual(pairs(['A', winner], ['B', 'mine'], ['C', 'theirs']));
    expect(clashesOf('env', settled, file)).toEqual([]);
  });
});

describe('a text with hidden secrets', () => {
  const url = 'https://x/?a=[REDACTED:1]&b=[REDACTED:22]';

  test('keeps them while the rest is edited', () => {
    expect(applyDottedEdit(url, dotted(url).replace('x', 'example'))).toBe(url.replace('x', 'example'));
    expect(applyDottedEdit(url, dotted(url).replace(/a=•+&/, ''))).toBe('https://x/?b=[REDACTED:22]');
  });

  test('loses a secret whole when one of its dots is deleted', () => {
    expect(applyDottedEdit(url, dotted(url).slice(0, -1))).toBe('https://x/?a=[REDACTED:1]&b=');
  });

  test('never lets a dot or a piece of a mask through', () => {
    const shown = dotted(url);
    const edits = fc.property(
      fc.nat(shown.length),
      fc.nat(20),
      fc.stringMatching(/^[k-r]{0,4}$/),
      (at, cut, typed) => {
        const result = applyDottedEdit(url, shown.slice(0, at) + typed + shown.slice(at + cut));
        expect(result.replace(/\[REDACTED:(1|22)\]/g, '')).not.toMatch(/[•[\]]/);
        expect(result).toContain(typed);
      },
    );
    fc.assert(edits, { seed: 4, numRuns: 500 });
  });
});
