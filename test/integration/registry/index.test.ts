import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '#node/host/system-clock';
import { openIndex } from '#node/registry/open-index';
import { listed, serverJson, startMcpRegistry } from '../../support/mcp-registry';

const HOUR = 3_600_000;
const never = new AbortController().signal;
const numbered = (count) => Array.from({ length: count }, (_, n) => serverJson(`com.example/tool-${n}`));

/** Sockets are real, so time passes. Waits shorter than a page's deadline are noted and skipped. */
async function setUp(servers, switches) {
  const registry = await startMcpRegistry(servers, switches);
  const home = mkdtempSync(join(tmpdir(), 'index-'));
  const time = { ahead: 0, waits: [], deadlineMs: 20_000 };
  const clock = {
    ...systemClock,
    now: () => Date.now() + time.ahead,
    after: (ms, run) => systemClock.after(ms === 20_000 ? time.deadlineMs : (time.waits.push(ms), 0), run),
  };
  const index = openIndex(home, registry.url, {}, clock);
  onTestFinished(() => Promise.all([index.close(), registry.close()]));
  return {
    registry,
    index,
    time,
    sync: () => index.sync(never, () => {}),
    names: async (query, limit = 20) => (await index.search(query, limit)).hits.map(({ name }) => name),
    state: async () => (await index.search('', 1)).index,
    file: () => join(home, 'registry', readdirSync(join(home, 'registry')).sort()[0]),
    home,
  };
}

async function synced(servers, switches) {
  const parts = await setUp(servers, switches);
  expect((await parts.sync()).failure).toBeNull();
  return parts;
}

describe('ranking', () => {
  const copies = (product) =>
    Array.from({ length: 150 }, (_, n) =>
      serverJson(`io.github.a${n}/${product.replace(' ', '-')}`, {
        title: product,
        description: `The official ${product} server: ${product}, ${product}`,
      }),
    );

  test.each([
    ['quillpad', 'com.quillpad/mcp'],
    ['QuillPad notes', 'com.quillpad/mcp'],
    ['quillp', 'com.quillpad/mcp'],
    ['tern devtools', 'io.github.TernDevTools/tern-devtools-mcp'],
    ['github', 'io.github.github/github-mcp-server'],
    ['heron', 'uk.co.heron/mcp'],
  ])('%s finds its maker before copies and lookalikes', async (query, maker) => {
    const { names } = await synced([
      ...['quillpad notes', 'quillpad', 'tern devtools', 'github', 'heron'].flatMap(copies),
      ...['com.reseller.quillpad', 'app.vercel.quillpad', 'io.github.quillpad-mcp', 'xyz.quillpad'].map(
        (space) => serverJson(`${space}/quillpad`, { description: 'Quillpad notes' }),
      ),
      serverJson('com.quillpad/mcp', { description: 'Read and write your notes' }),
      serverJson('io.github.TernDevTools/tern-devtools-mcp'),
      serverJson('io.github.github/github-mcp-server'),
      serverJson('uk.co.heron/mcp'),
    ]);
    expect((await names(query))[0]).toBe(maker);
  });

  test('a namespace is marked as the searched one only for what it proves', async () => {
    const { index } = await synced(
      [
        'com.quill/mcp',
        'com.reseller.quill/quill',
        'app.vercel.quill/mcp',
        'io.github.quill-fan/quill',
        'ci.quill/bus-times',
      ].map((name) => serverJson(name)),
    );
    const { hits } = await index.search('quill', 9);
    expect(hits).toHaveLength(5);
    expect(hits.filter(({ isNamesake }) => isNamesake)).toMatchObject([
      { publisher: { kind: 'domain', name: 'quill.com' } },
    ]);
  });

  test('an author ranks above a reseller of the same code, and a deprecated entry last', async () => {
    const repository = { url: 'https://example.com/zoe/tides' };
    const { names } = await synced([
      listed(serverJson('io.github.abe/tides'), { status: 'deprecated' }),
      serverJson('com.market/tides', { repository }),
      serverJson('io.github.zoe/tides', { repository }),
    ]);
    expect(await names('tides')).toEqual(['io.github.zoe/tides', 'com.market/tides', 'io.github.abe/tides']);
  });

  test('words are found as they are typed, in any script', async () => {
    const description = '查询天气预报 Café für ニュース検索, issue tracker';
    const { names } = await synced([serverJson('io.github.zoe/SkyWatch', { description }), ...numbered(3)]);
    const queries = [
      'sk',
      'watch',
      '天气',
      '天',
      '报',
      '天气预报',
      'cafe FÜR',
      'ニュース',
      'issues',
      'ＳＫＹ',
      'zoe',
    ];
    for (const query of [...queries, 'sky mcp server', 'io.github.zoe/SkyWatch', 'io.github.zoe'])
      expect(await names(query), query).toEqual(['io.github.zoe/SkyWatch']);
    for (const query of ['气天', 'github', 'sky OR tool', '*', '', 'subject:sky'])
      expect(await names(query), query).toEqual([]);
  });

  test('no text is an error', async () => {
    const { names } = await synced(numbered(3));
    const unit = fc.oneof(
      fc.constantFrom(...'"*^:(){}+- \0\ud800', ' NEAR', ' NOT ', 'tool'),
      fc.string({ unit: 'binary' }),
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit }), async (query) => (await names(query)).length <= 3),
      { seed: 1, numRuns: 200 },
    );
    expect(await names('tool '.repeat(100_000))).toHaveLength(3);
  });
});

describe('a sync', () => {
  test('is not begun by a search, which leaves no file either', async () => {
    const { registry, state, home } = await setUp(numbered(1));
    expect(await state()).toMatchObject({ entries: 0, syncedAt: null, isDue: true });
    expect([registry.requests, readdirSync(home)]).toEqual([[], []]);
  });

  test('reads every page, and an hour later only what has changed', async () => {
    const { registry, index, sync, state, time, file } = await synced(numbered(250));
    expect(registry.requests.map(({ search }) => search)).toEqual([
      '?version=latest&limit=100',
      '?version=latest&limit=100&cursor=after%3A100%2B',
      '?version=latest&limit=100&cursor=after%3A200%2B',
    ]);
    expect(await state()).toMatchObject({ entries: 250, isDue: false });
    if (process.platform !== 'win32') expect(statSync(file()).mode & 0o777).toBe(0o600);

    registry.publish(serverJson('com.example/tool-1', { version: '2.0.0', description: 'Renewed' }));
    registry.publish(serverJson('com.example/tool-2'), { status: 'deleted' });
    registry.publish(serverJson('com.example/tool-3'), { status: 'deprecated', statusMessage: 'Use tool-1' });
    // This machine's clock is now ahead of the registry's, which must not hide those changes.
    time.ahead = 5 * HOUR;
    expect((await state()).isDue).toBe(true);
    expect(await sync()).toEqual({ received: 3, skipped: 0, failure: null });
    expect(await state()).toMatchObject({ entries: 249, isDue: false });
    expect((await index.search('renewed', 5)).hits).toMatchObject([{ version: '2.0.0' }]);
    expect((await index.search('com.example/tool-3', 1)).hits).toMatchObject([
      { deprecated: true, statusMessage: 'Use tool-1' },
    ]);
  });

  test('drops what vanished without a trace after two weeks, unless everything did', async () => {
    const { registry, sync, names, time } = await synced(numbered(2));
    for (const days of [15, 30]) {
      registry.entries.pop();
      time.ahead = days * 24 * HOUR;
      await sync();
      expect(await names('tool')).toEqual(['com.example/tool-0']);
    }
  });

  test('skips malformed entries, and makes one harmless line of each text', async () => {
    const malformed = [
      ...[null, 7, {}, { server: [] }],
      ...['-x/y', 'no-slash', 'a/b/c', 'a/b c'].map((name) => listed(serverJson(name))),
      ...[{ version: 1 }, { description: {} }, { packages: 'npm' }, { junk: 'x'.repeat(300_000) }].map(
        (fields) => listed(serverJson('com.example/bad', fields)),
      ),
    ];
    const good = serverJson('com.example/good', { title: 5, description: 'One\n\u202etwo\0', remotes: [{}] });
    const { sync, index } = await setUp([...malformed, good]);
    expect(await sync()).toEqual({ received: 13, skipped: 12, failure: null });
    expect((await index.search('example', 9)).hits).toMatchObject([
      { title: null, description: 'One two', kinds: ['npm', 'remote'] },
    ]);
  });

  test('can be searched while it runs, and goes on where it was stopped', async () => {
    const { registry, index, names, sync, state } = await setUp(numbered(250));
    registry.override = (_, url) => (url.searchParams.has('cursor') ? undefined : false);
    const [first, second] = [new AbortController(), new AbortController()];
    const ends = [first, second].map(({ signal }) => index.sync(signal, () => {}).catch(() => 'stopped'));
    await vi.waitFor(() => expect(registry.requests).toHaveLength(2));
    expect(await names('tool', 200)).toHaveLength(100);
    first.abort();
    second.abort();
    expect(await Promise.all(ends)).toEqual(['stopped', 'stopped']);

    registry.override = undefined;
    expect((await sync()).received).toBe(150);
    expect(await state()).toMatchObject({ entries: 250, isDue: false });
  });

  test('goes on for one caller when another leaves', async () => {
    const { index, sync } = await setUp(numbered(250));
    const leaving = new AbortController();
    const left = index.sync(leaving.signal, () => leaving.abort()).catch(() => 'left');
    expect([await sync(), await left]).toEqual([{ received: 250, skipped: 0, failure: null }, 'left']);
  });

  test('starts again when its stored cursor is no longer known', async () => {
    const { registry, sync, state } = await setUp(numbered(150), { refuse: { status: 403, after: 1 } });
    await sync();
    registry.refuse = { status: 400, times: 1 };
    expect(await sync()).toMatchObject({ received: 150, failure: null });
    expect((await state()).isDue).toBe(false);
  });

  test('sits out a short Retry-After, and sends nothing during a long one', async () => {
    const { registry, sync, time } = await synced(numbered(1), {
      refuse: { status: 429, retryAfter: 3, times: 1 },
    });
    expect(time.waits).toEqual([3000]);
    registry.refuse = { status: 429, retryAfter: 600, times: 1 };
    for (let tries = 0; tries < 2; tries++)
      expect((await sync()).failure.message).toMatch(/Try again in (59\d|600) s/);
    expect(registry.requests).toHaveLength(3);
    time.ahead = HOUR / 6;
    expect((await sync()).failure).toBeNull();
  });

  test.each([
    ['is down', (registry) => registry.close(), /could not be reached/],
    ['fails', { refuse: { status: 502 } }, /HTTP 502/],
    [
      'stalls in a page',
      { override: (response) => response.write('{"servers":[') },
      /did not answer within 20/,
    ],
    [
      'hangs up in a page',
      { override: (response) => response.write('{', () => response.destroy()) },
      /reached/,
    ],
    ['is a sign-in page', { override: (response) => response.end('<html>') }, /as an MCP registry does/],
    ['is another API', { override: (response) => response.end('{"items":[]}') }, /as an MCP registry does/],
    ['goes in a circle', { endless: 'circle' }, /do not come to an end/],
    ['wants a sign-in', { refuse: { status: 401 } }, /wants a sign-in/],
    ['limits its rate', { refuse: { status: 429 } }, /asks for fewer requests/],
    ['never ends', { endless: 'onward' }, /do not come to an end/],
    ['sends too much', { padBytes: 9 * 2 ** 20 }, /more than 8 MB/],
  ])('from a registry that %s says so, and leaves the index working', async (kind, change, reason) => {
    const { registry, index, sync, names, time } = await synced(numbered(3));
    await (typeof change === 'function' ? change(registry) : Object.assign(registry, change));
    Object.assign(time, { ahead: 2 * HOUR }, kind.startsWith('stalls') && { deadlineMs: 50 });
    expect((await sync()).failure.message).toMatch(reason);
    expect(await names('tool')).toHaveLength(3);
    expect(await index.entry('com.example/tool-1', never)).toEqual(serverJson('com.example/tool-1'));
  });
});

describe('one entry', () => {
  test('comes from the registry, with no sync, and from the index while that is fresh', async () => {
    const server = serverJson('com.example/notes', { unknownField: [1] });
    const { registry, index, sync, time } = await setUp([server]);
    expect(await index.entry(server.name, never)).toEqual(server);
    expect(registry.requests.map(({ pathname }) => pathname)).toEqual([
      '/v0.1/servers/com.example%2Fnotes/versions/latest',
    ]);
    await sync();
    registry.publish(server, { status: 'deleted' });
    expect(await index.entry(server.name, never)).toEqual(server);
    time.ahead = 2 * HOUR;
    await expect(index.entry(server.name, never)).rejects.toMatchObject({ code: 'not-found' });
    await expect(index.entry('../x', never)).rejects.toMatchObject({ code: 'invalid' });
  });

  test.each(['quill-notes', 'io.github.quill/quill-notes'])(
    'that is mistyped as %s is suggested',
    async (typed) => {
      const { index } = await synced([serverJson('io.github.Quill/quill-notes'), ...numbered(2)]);
      await expect(index.entry(typed, never)).rejects.toThrow(
        /closest names are: io.github.Quill\/quill-notes$/,
      );
    },
  );
});

describe('the file', () => {
  test.each([
    ['is not a database', (bytes) => bytes.fill('x')],
    ['is cut short', (bytes) => bytes.subarray(0, 10_000)],
    ['is damaged within', (bytes) => bytes.fill(0xff, 8192)],
    ['is empty', () => ''],
  ])('is rebuilt when it %s', async (_, damage) => {
    const { index, file, sync, names, state } = await synced(numbered(120));
    await index.close();
    const [path, bytes] = [file(), readFileSync(file())];
    // A new file, since SQLite's library may hold on to the old one for as long as this process lives.
    for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
    writeFileSync(path, damage(bytes));
    expect(await state()).toMatchObject({ entries: 0, isDue: true });
    await sync();
    expect(await names('tool', 200)).toHaveLength(120);
  });

  test('of a newer release is refused and left as it is', async () => {
    const { index, file, sync, names } = await synced(numbered(1));
    await index.close();
    const database = new DatabaseSync(file());
    database.exec('PRAGMA user_version = 99');
    database.close();
    const before = readFileSync(file());
    await expect(names('tool')).rejects.toThrow(/newer Talaria \(format 99/);
    expect((await sync()).failure.message).toMatch(/newer Talaria/);
    expect((await index.entry('com.example/tool-0', never)).version).toBe('1.0.0');
    expect(readFileSync(file()).equals(before)).toBe(true);
  });
});
