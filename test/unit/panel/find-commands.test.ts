import { expect, test } from 'vitest';
import en from '../../../shared/locales/en/shell.json';
import zh from '../../../shared/locales/zh-CN/shell.json';
import { findCommands } from '../../../renderer/app/find-commands';

const NAMES = ['notion', 'onenote', 'office', 'on-call', 'on', 'off', 'starter', 'stop', 'restarts'];

const commandsFor = ({ palette }, name, keys) =>
  keys.map((key) => ({
    key,
    label: palette[key].replace('{{name}}', name),
    parts: { words: palette[key].replace('{{name}}', ''), name },
  }));

test.each([
  [en, 'turn on NAME', ['turnOff', 'restart', 'stop', 'remove']],
  [en, 'turn NAME off', ['turnOn', 'start', 'remove']],
  [en, 'start NAME', ['restart', 'stop', 'turnOff']],
  [en, 'stop NAME', ['start', 'restart', 'turnOn']],
  [zh, '启动NAME', ['stop', 'turnOff', 'restart']],
  [zh, '开启 NAME', ['turnOff', 'stop']],
])('no server’s name lets a request find its opposite (%#)', (strings, query, others) => {
  for (const name of NAMES)
    expect(findCommands(commandsFor(strings, name, others), query.replace('NAME', name)), name).toEqual([]);
});

test('a typed verb outranks the same word in a name', () => {
  const commands = commandsFor(en, 'on-call', ['turnOff', 'turnOn']);
  expect(findCommands(commands, 'turn on call')[0].key).toBe('turnOn');
  expect(findCommands(commandsFor(zh, 'notion', ['turnOff', 'turnOn']), '开启notion')).toMatchObject([
    { key: 'turnOn' },
  ]);
});

test('an exact name comes first, and tools come last', () => {
  const commands = [
    { label: 'git', keywords: 'shell git' },
    { label: 'github' },
    { label: 'git' },
    { label: 'mail' },
  ];
  expect(findCommands(commands, 'Git')).toEqual([commands[2], commands[1], commands[0]]);
});
