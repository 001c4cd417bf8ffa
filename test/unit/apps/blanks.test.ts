import { expect, test } from 'vitest';
import { blanksOf } from '#core/apps/import/blanks';
import { variableFor } from '#shared/variable-names';

test.each([
  [{ env: { API_KEY: 'YOUR_API_KEY_HERE' } }, 'YOUR_API_KEY_HERE', 'WEB_API_KEY'],
  [{ env: { WEB_TOKEN: '<YOUR_TOKEN>' } }, '<YOUR_TOKEN>', 'WEB_TOKEN'],
  [{ env: { BOT_TOKEN: 'xoxb-your-bot-token' } }, 'xoxb-your-bot-token', 'WEB_BOT_TOKEN'],
  [{ env: { KEY: 'sk-...' } }, 'sk-...', 'WEB_KEY'],
  [{ env: { KEY: '' } }, '', 'WEB_KEY'],
  [{ headers: { Authorization: 'Bearer your_api_key' } }, 'your_api_key', 'WEB_AUTHORIZATION'],
  [{ args: ['--header', 'Authorization: Bearer YOUR_KEY'] }, 'YOUR_KEY', 'WEB_AUTHORIZATION'],
  [{ args: ['--api-key', 'YOUR_KEY'] }, 'YOUR_KEY', 'WEB_API_KEY'],
  [{ args: ['YOUR_API_KEY'] }, 'YOUR_API_KEY', 'WEB_API_KEY'],
  [{ url: 'https://x.test/mcp?token=<token>&a=b' }, '<token>', 'WEB_TOKEN'],
  [{ args: ['db://me:<pass>@host'] }, '<pass>', 'WEB_PASSWORD'],
  [{ args: ['/path/to/allowed/folder'] }, '/path/to/allowed/folder', null],
  [{ env: { KEY_FILE: '/ABSOLUTE/PATH/TO/key.pem' } }, '/ABSOLUTE/PATH/TO/key.pem', null],
  [{ url: 'https://your-team.example.com/mcp' }, 'your-team', null],
  ...[
    'INSERT_API_KEY',
    'REPLACE_ME',
    '{API_TOKEN}',
    '{{api_key}}',
    '[TOKEN]',
    'ntn_****',
    '<$KEY>',
    'yourApiKey',
    '你的密钥',
  ].map((text) => [{ env: { KEY: text } }, text, 'WEB_KEY']),
  ...['/Users/username/Desktop', 'C:\\Users\\YourName\\a', 'your.email@company.com', '<owner/repo>'].map(
    (text) => [{ args: [text] }, text, null],
  ),
  [{ env: { DB: 'pg://username:password@host/db' } }, 'pg://username:password@host/db', 'WEB_DB'],
])('%j has a blank to fill in', (entry, text, variable) => {
  const found = blanksOf(entry).map((blank) => [
    blank.text,
    blank.secret ? variableFor('web', blank.label) : null,
  ]);
  expect(found).toEqual([[text, variable]]);
});

test('real values and variables are no blanks', () => {
  const entry = {
    args: [
      '-y',
      'yourls-mcp',
      'a<b',
      '${YOUR_KEY}',
      'mcp[cli]',
      '{{.Name}}',
      '/a/{id}',
      '{"key":1}',
      '[REDACTED:1]',
      'ALLOW_INSERT_KEY=1',
      '/home/user/a',
      'pg://me:password@host',
      'p4{KEY}****',
    ],
    env: { DEBUG: '', KEY: 'sk-4f8a9c2e71b04d6f' },
  };
  expect(blanksOf(entry)).toEqual([]);
});
