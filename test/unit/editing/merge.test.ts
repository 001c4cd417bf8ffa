import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mergeTexts, settleTexts } from '../../../electron/core/editing/yaml/merge';

const entry = (name, ...lines) => `  ${name}:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const config = (...lines) => `mcp_servers:\n${entry('lab', 'command: x', ...lines)}`;
const undo = (before, after, now) => mergeTexts(after, before, now);

test.each([
  ['flow', (...names) => config('tools:', `  exclude: [${names.join(', ')}]`)],
  ['block', (...names) => config('tools:', '  exclude:', ...names.map((name) => `    - ${name}`))],
])('two switches in a %s list are undone in either order', (_, off) => {
  expect(undo(config(), off('a'), off('a', 'b'))).toBe(off('b'));
  expect(undo(off('a'), off('a', 'b'), off('b'))).toBe(config());
  expect(undo(off('a'), config(), off('b'))).toBe(off('b', 'a'));
  expect(parse(undo(off('a', 'b'), off('b'), config()))).toEqual(parse(off('a')));
});

test('undoing the start of an include list that has grown is a clash, since no list means every tool', () => {
  const only = (names) => config('tools:', `  include: [${names}]`);
  expect(() => undo(config(), only('a'), only('a, b'))).toThrow('lab.tools.include');
});

test('an edit is undone across a rename, and a rename across an edit', () => {
  const renamed = (text) => text.replace('lab', 'shop');
  const edited = config('timeout: 5');
  expect(undo(config(), edited, renamed(edited))).toBe(renamed(config()));
  expect(undo(config(), renamed(config()), renamed(edited))).toBe(edited);
});

test.each([
  [
    'a value between lines that each side changed',
    config('timeout: 1', 'cwd: /a'),
    config('timeout: 2', 'cwd: /mine'),
    config('timeout: 3', 'cwd: /a').replace('command: x', 'command: y'),
    (timeout) => config(`timeout: ${timeout}`, 'cwd: /mine').replace('command: x', 'command: y'),
  ],
  [
    'a comment',
    config('# 1', 'cwd: /a'),
    config('# 2', 'cwd: /a', 'lazy: true'),
    config('# 3', 'cwd: /hand'),
    (number) => config(`# ${number}`, 'cwd: /hand', 'lazy: true'),
  ],
  [
    'a key that both added',
    config(),
    config('timeout: 2'),
    `# by hand\n${config('timeout: 3')}`,
    (timeout) => `# by hand\n${config(`timeout: ${timeout}`)}`,
  ],
])('a clash on %s goes to the winner, and the rest of both stays', (_, base, mine, file, merged) => {
  expect(() => mergeTexts(base, mine, file)).toThrow();
  expect(settleTexts(base, mine, file)).toBe(merged(2));
  expect(settleTexts(base, file, mine)).toBe(merged(3));
});
