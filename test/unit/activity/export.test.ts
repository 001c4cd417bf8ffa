import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMATS } from '#core/activity/export';
import { exportToFile } from '#core/activity/export-file';
import { callDetail, NEVER, openHistory } from '../../support/history';

const HEADER = { id: 1, time: Date.UTC(2026, 0, 5, 9), server: 'github', level: 'info' };
const line = (text: string) => ({ ...HEADER, kind: 'stderr', text });

test('a call has the fields that scripts depend on', () => {
  expect(JSON.parse(FORMATS.jsonl.body([{ ...HEADER, ...callDetail({ ms: 412 }) }]))).toEqual({
    ...HEADER,
    time: '2026-01-05T09:00:00.000Z',
    ...callDetail({ ms: 412 }),
  });
});

test('a JSON line holds nothing that a terminal obeys, and reads back the same', () => {
  const text = '\x1b[2J \x9b31m \u202e \x7f \r\n <b>';
  const written = FORMATS.jsonl.body([line(text)]);
  expect(written).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(written).text).toBe(text);
});

test.for([
  ['=1+1', `"'=1+1"`],
  ['+cmd', `"'+cmd"`],
  ['-2', `"'-2"`],
  ['@SUM(A1)', `"'@SUM(A1)"`],
  ['\t=1', `"'\t=1"`],
  ['a;=1', '"a;=1"'],
  ['a","=1\nb', '"a"",""=1\nb"'],
  ['\x1b[31m<b>文', String.raw`"\u001b[31m<b>文"`],
])('in CSV, %j stays text', ([text, cell]) => {
  expect(FORMATS.csv.body([line(text)])).toBe(
    `1,"2026-01-05T09:00:00.000Z","stderr","info","github",,,,,${cell},,,\r\n`,
  );
});

test('the project is the last column, so that the others keep their places', () => {
  expect(FORMATS.csv.head).toBe(
    '\ufeffid,time,kind,level,server,agent,tool,outcome,ms,text,arguments,result,project\r\n',
  );
  expect(FORMATS.csv.body([{ ...line('x'), project: '/code/shop' }])).toMatch(/,"x",,,"\/code\/shop"\r\n$/);
});

test('an export has every match once, and ends although events keep coming', async () => {
  const { home, history, log } = openHistory();
  for (let index = 0; index < 2400; index++) log(String(index), index % 2 ? 'odd' : 'even');
  const path = join(home, 'out.jsonl');
  const report = () => Array.from({ length: 600 }, () => log('late', 'even'));
  const job = { path, filter: { server: 'even' }, format: 'jsonl', signal: NEVER, report };
  expect(await exportToFile(history, job)).toBe(1200);
  const texts = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((json) => JSON.parse(json).text);
  expect(texts).toEqual(Array.from({ length: 1200 }, (_, index) => String(2 * index)));
});

test('a cancelled export leaves no partial file', async () => {
  const { home, history, log } = openHistory();
  for (let index = 0; index < 2000; index++) log('x');
  const path = join(home, 'out.csv');
  const controller = new AbortController();
  const job = {
    path,
    filter: {},
    format: 'csv',
    signal: controller.signal,
    report: () => controller.abort(),
  };
  await expect(exportToFile(history, job)).rejects.toThrow('aborted');
  expect(existsSync(path)).toBe(false);
});

test('an export that meets damage midway fails, and does not pass for a whole one', async () => {
  const first = openHistory();
  for (let index = 0; index < 5000; index++) first.log('x'.repeat(200));
  await first.history.close();
  writeFileSync(first.path, readFileSync(first.path).fill(0xff, 200 * 4096, 210 * 4096));
  const { home, history } = openHistory({ home: first.home });
  const job = { path: join(home, 'out.csv'), filter: {}, format: 'csv', signal: NEVER, report: () => {} };
  await expect(exportToFile(history, job)).rejects.toThrow('damaged');
  expect(existsSync(job.path)).toBe(false);
});
