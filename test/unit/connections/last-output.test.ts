import { expect, test } from 'vitest';
import { LastOutput } from '#core/connections/stdio/last-output';

const times = (length, line) => Array.from({ length }, () => line);

function kept(lines) {
  const output = new LastOutput();
  for (const line of lines) output.add(line);
  return output.lines;
}

test.each([
  ['Error: no database', '    at connect (/srv/db.js:4:11)'],
  ['Error: no database', '    at async file:///srv/db.js:4:11'],
  ['Exception in thread "main" java.io.IOException: no database', '\tat app.Db.open(Db.java:4)'],
  ['no database', '   3: app::db::open'],
])('“%s” is shown with the first frame of its stack', (error, frame) => {
  expect(kept([error, ...times(60, frame)])).toEqual([error, frame]);
});

test.each([
  ['AxiosError: Request failed with status code 401', '    onError: [Function: onError],'],
  ['Error [ERR_MODULE_NOT_FOUND]: Cannot find package', '  code: 1,'],
  ['panic: no database', '\t/srv/main.go:12 +0x1d'],
])('“%s” outlasts the dump that follows it', (error, dump) => {
  expect(kept(['starting', error, ...times(200, dump)])).toEqual([error, '…', ...times(20, dump)]);
});

test('an error from long before the end is not blamed', () => {
  expect(kept(['Error: retrying', ...times(2000, 'served')])).toEqual(times(20, 'served'));
});
