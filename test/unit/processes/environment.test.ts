import { expect, test } from 'vitest';
import { safeEnvironment } from '#node/processes/environment';

test('on Windows a server also gets what a process needs to start, and names ignore case', () => {
  const inherited = {
    Path: 'C:\\bin',
    SystemRoot: 'C:\\Windows',
    ComSpec: 'cmd.exe',
    GITHUB_TOKEN: 'secret',
  };
  expect(safeEnvironment(inherited, { path: 'D:\\own' }, 'win32')).toEqual({
    PATH: 'D:\\own',
    SYSTEMROOT: 'C:\\Windows',
    COMSPEC: 'cmd.exe',
  });
});

test('elsewhere names match exactly, and any name of the entry is kept', () => {
  const own = JSON.parse('{"__proto__": "text"}');
  const env = safeEnvironment(
    { path: 'a', PATH_EXTRA: 'b', TEMP: 'c', LANG: undefined, HOME: '/h' },
    own,
    'linux',
  );
  expect(Object.entries(env)).toEqual([
    ['HOME', '/h'],
    ['__proto__', 'text'],
  ]);
});
