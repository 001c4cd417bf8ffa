import { expect, test } from 'vitest';
import { trayModel } from '../../../electron/main/tray-model';
import { HOST_WORDS } from '#shared/locales/host-words';
import { server, snapshot, someFailure } from './views';

const model = (servers, slices = {}, language = 'en') =>
  trayModel(snapshot(servers, slices), HOST_WORDS[language]);
const labels = (items) => items.filter((item) => item !== 'separator').map(({ label }) => label);
const submenuOf = (view) => model([view]).items.find((item) => item.submenu).submenu;
const commandsOf = (view) => submenuOf(view).flatMap((item) => item.command?.type ?? []);

test.each([
  [[], 'off', 'No servers are on'],
  [['disabled'], 'off', 'No servers are on'],
  [['connected', 'disabled'], 'ok', '1 of 1 server ready'],
  [['connected', 'idle'], 'ok', '2 of 2 servers ready'],
  [['connected', 'connecting'], 'busy', '1 of 2 servers ready'],
  [['connecting', 'reconnecting'], 'warning', '1 server needs attention'],
  [['connected', 'needs-auth'], 'warning', '1 server needs attention'],
  [['needs-auth', 'failed', 'connected'], 'error', '2 servers need attention'],
  [['blocked'], 'error', '1 server needs attention'],
])('the icon shows the worst state: %j is %s', (states, health, summary) => {
  expect(model(states.map((state, index) => server(`s${index}`, state)))).toMatchObject({ health, summary });
});

test('the menu lists trouble first, then the rest in the order of the file, then Open, Reload and Quit', () => {
  const { items } = model([server('b'), server('a', 'disabled'), server('c', 'failed')]);
  expect(labels(items)).toEqual([
    '1 server needs attention',
    'c — Failed',
    'b — Connected',
    'a — Off',
    'Open Talaria',
    'Reload Config',
    'Quit Talaria',
  ]);
});

test('a connected server with an open breaker is trouble, and offers a reset', () => {
  const tripped = server('a', 'connected', 'open');
  expect(model([tripped]).health).toBe('warning');
  expect(labels(model([tripped]).items)).toContain('a — Not answering');
  expect(commandsOf(tripped)).toEqual(['open', 'open', 'restart', 'reset-breaker', 'switch']);
});

test('no control is offered that would do nothing', () => {
  expect(commandsOf(server('a'))).toEqual(['open', 'open', 'restart', 'switch']);
  expect(commandsOf(server('a', 'disabled'))).toEqual(['open', 'open', 'switch']);
  expect(commandsOf({ ...server('a', 'failed'), transport: null })).not.toContain('switch');
});

test('a failed server shows its cause', () => {
  expect(submenuOf(server('a', 'failed'))[0]).toEqual({ label: someFailure.summary.message });
});

test('a config that does not parse and a port in use are warnings, though every server is up', () => {
  const { health, items } = model([server('a')], {
    config: { parses: false },
    gateway: { state: 'failed', port: 7411 },
  });
  expect(health).toBe('warning');
  expect(labels(items).slice(1, 3)).toEqual(['The config file has an error', 'Cannot listen on port 7411']);
});

test('a thousand servers make a menu of bounded length, which still shows the one that failed', () => {
  const servers = Array.from({ length: 1000 }, (_, index) =>
    server(`s${index}`, index === 999 ? 'failed' : 'connected'),
  );
  const shown = labels(model(servers).items);
  expect(shown).toHaveLength(35);
  expect(shown).toEqual(expect.arrayContaining(['s999 — Failed', '970 more servers…']));
});

test('a long name is cut to one line for the label, and kept whole for the command', () => {
  const name = `a\nb${'😀'.repeat(100)}`;
  expect(labels(model([server(name)]).items)[1]).toBe(`a b${'😀'.repeat(36)}… — Connected`);
  expect(submenuOf(server(name)).at(-2).command).toEqual({ type: 'restart', name });
});

test('the menu speaks Chinese', () => {
  expect(labels(model([server('文件')], {}, 'zh-CN').items)).toEqual([
    '1 个服务器中 1 个已就绪',
    '文件 — 已连接',
    '打开 Talaria',
    '重新加载配置',
    '退出 Talaria',
  ]);
});

test('an idle server says why, and where its tools come from; only a lazy one can be stopped by hand', () => {
  const lifespan = { lazy: true, idleSeconds: 600, maxSeconds: 7200 };
  expect(labels(submenuOf({ ...server('a', 'idle'), lifespan })).slice(0, 4)).toEqual([
    'Starts only when it is used.',
    'Stops after 10 min without a call.',
    'Stops between calls after running for 2 h.',
    '2 tools listed from the stored catalog',
  ]);
  expect(commandsOf(server('a', 'idle'))).toEqual(['open', 'open', 'start', 'switch']);
  expect(commandsOf({ ...server('a'), lifespan })).toContain('stop');
  expect(commandsOf(server('a'))).not.toContain('stop');
});
