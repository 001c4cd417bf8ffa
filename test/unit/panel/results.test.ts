import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readResult } from '../../../renderer/features/tools/read-result';
import { indentJson } from '../../../renderer/ui/json-text';
import { printable } from '../../../renderer/ui/text';

const partsOf = (...content) => readResult(JSON.stringify({ content }));

test('JSON is indented as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 7 },
  );
});

test('numbers keep their digits, and text that only looks like JSON is left alone', () => {
  expect(indentJson(' [12345678901234567890,1.10] \n')).toBe('[\n  12345678901234567890,\n  1.10\n]');
  expect(indentJson('[user] {hello}')).toBe('[user] {hello}');
});

test('structured content keeps its digits and is shown once', () => {
  const value = '{"id":12345678901234567890}';
  const json = `{"content":[{"type":"text","text":${JSON.stringify(value)}}],"structuredContent":${value}}`;
  expect(readResult(json)).toEqual([{ kind: 'structured', text: '{\n  "id": 12345678901234567890\n}' }]);
});

test('media is shown from its own bytes only', () => {
  expect(
    partsOf(
      { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
      { type: 'resource', resource: { uri: 'file:///a.png', mimeType: 'image/png', blob: 'AAAA' } },
      { type: 'image', mimeType: 'text/html', data: 'AAAA' },
      { type: 'image', url: 'https://example.com/a.png' },
      null,
    ),
  ).toEqual([
    { kind: 'audio', source: 'data:audio/wav;base64,AAAA' },
    { kind: 'image', source: 'data:image/png;base64,AAAA', uri: 'file:///a.png' },
    { kind: 'binary', mimeType: 'text/html', bytes: 3 },
    { kind: 'other' },
    { kind: 'other' },
  ]);
});

test('colour codes are dropped, and other controls are spelled out', () => {
  expect(printable('\x1b[1;31mred\x1b[0m\t\x1b]0;title\x07\r\n\u202eevil')).toBe(
    'red\t␛]0;title␇\n<U+202E>evil',
  );
});
