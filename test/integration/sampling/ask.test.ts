import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { applyAskEvent } from '#shared/ask';
import { createMachine } from '../../support/cli';
import { runHost } from '../../support/host';
import { MODEL_KEY, NEVER, startProvider } from '../../support/model-provider';
import { filesystemServer, fixture } from '../../support/servers';

const echo = (text) => ({ calls: [{ name: 'mcp_lab_echo', args: { text } }] });
const conversationIn = ({ messages, input }) => messages ?? input;

describe.each(['openai', 'anthropic', 'responses'])('with %s', (api) => {
  async function start(mcp_servers = { lab: fixture() }) {
    const provider = await startProvider();
    const host = await runHost(stringify({ model: provider.block(api), mcp_servers }));
    await host.client.call('catalog.complete', {});
    const chat = { entries: [] };
    function ask(input, signal?) {
      const onProgress = (event) => (chat.entries = applyAskEvent(chat.entries, event));
      return host.client.call('ask.send', { prompt: 'Go', ...input }, { signal, onProgress });
    }
    return {
      ...host,
      provider,
      chat,
      ask,
      lastSent: () => JSON.stringify(conversationIn(provider.requests.at(-1))),
    };
  }

  test('`talaria ask` completes a two-tool task on the filesystem server, and the file really changes', async () => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'files-')));
    const path = join(folder, 'note.txt');
    writeFileSync(path, 'quiet words');
    const provider = await startProvider();
    // What it writes comes from what it read, so the result must have reached it.
    provider.reply = (body) => {
      const seen = JSON.stringify(conversationIn(body));
      const [read] = /quiet \w+/.exec(seen) ?? [];
      if (!read) return { text: 'Reading.', calls: [{ name: 'mcp_files_read_text_file', args: { path } }] };
      if (seen.includes('Successfully wrote')) return { text: 'It shouts now.' };
      return { calls: [{ name: 'mcp_files_write_file', args: { path, content: read.toUpperCase() } }] };
    };
    const machine = createMachine(
      stringify({ model: provider.block(api), mcp_servers: { files: filesystemServer(folder) } }),
    );
    const { stdout, stderr, code } = await machine.run(['ask', 'Make', 'the note shout']);
    expect({ stdout, code }).toEqual({ stdout: 'Reading.\nIt shouts now.\n', code: 0 });
    expect(stderr).toMatch(/^→ mcp_files_read_text_file .*\n← ok .*\n→ mcp_files_write_file .*\n← ok .*\n$/);
    expect(readFileSync(path, 'utf8')).toBe('QUIET WORDS');
  });

  test('blank text before a call is not sent back', async () => {
    const { provider, ask } = await start();
    provider.script({ text: '\n\n', ...echo('hi') }, { text: 'Done' });
    expect(await ask({})).toMatchObject({ end: 'done' });
  });

  test('the answer streams, and cancelling ends the provider’s request and a running call', async () => {
    const { provider, chat, ask, events, call } = await start();
    provider.script(
      { text: 'The first half', until: NEVER },
      { calls: [{ name: 'mcp_lab_hang' }, ...echo('late').calls] },
    );
    const [first, second] = [new AbortController(), new AbortController()];
    const speaking = ask({}, first.signal);
    await expect.poll(() => chat.entries).toEqual([{ type: 'assistant', text: 'The first half' }]);
    first.abort();
    await expect(speaking).rejects.toMatchObject({ code: 'cancelled' });
    await expect.poll(() => provider.aborted).toBe(1);

    const calling = ask({}, second.signal);
    await expect.poll(() => chat.entries.at(-1)).toMatchObject({ name: 'mcp_lab_hang', result: null });
    second.abort();
    await expect(calling).rejects.toMatchObject({ code: 'cancelled' });
    await expect.poll(() => events('lab', 'call')).toMatchObject([{ agent: 'ask', outcome: 'cancelled' }]);
    expect((await call('mcp_lab_stats')).text).not.toContain('late');

    // The provider accepts the conversation that the cancelled call left behind.
    provider.script({ text: 'Fine' });
    expect((await ask({ history: [{ type: 'user', text: 'Before' }, ...chat.entries] })).end).toBe('done');
  });

  test('a model that never stops calling is stopped after its rounds', async () => {
    const { provider, ask, events } = await start();
    provider.reply = () => echo('again');
    expect(await ask({ rounds: 3 })).toMatchObject({ end: 'rounds', model: 'small', tokens: 120 });
    expect(await events('lab', 'call')).toHaveLength(3);
  });

  test('bad calls go back to the model as errors, filters bind, and long integers keep their digits', async () => {
    const lab = fixture({}, { tools: { exclude: 'crash' } });
    const { provider, chat, ask, lastSent } = await start({ lab, other: fixture() });
    const calls = [
      { name: 'mcp_lab_echo', args: '{"text": oops' },
      { name: 'mcp_lab_crash' },
      { name: 'mcp_other_echo' },
      { name: 'mcp_lab_raw_echo', args: '{"id":1234567890123456789}' },
    ];
    provider.script({ calls }, { text: 'Sorry' });
    expect((await ask({ servers: ['lab'] })).end).toBe('done');
    expect(chat.entries.map(({ result }) => result?.outcome)).toEqual([
      'error',
      'error',
      'error',
      'ok',
      undefined,
    ]);
    expect(lastSent()).toMatch(/not a JSON object.*switched off.*no tool named.*1234567890123456789/);
    expect(JSON.stringify(provider.requests[0].tools)).not.toMatch(/mcp_other|mcp_lab_crash/);
  });

  test('a provider’s error and an empty answer are clear, scrubbed and not retried', async () => {
    const { provider, ask } = await start({});
    provider.script({ status: 429, text: `Too much for ${MODEL_KEY}` }, {});
    await expect(ask()).rejects.toThrow(/HTTP 429.*Too much for \[REDACTED\]/);
    await expect(ask()).rejects.toThrow('empty answer');
    expect(provider.requests).toHaveLength(2);
  });

  test('of more tools than a provider takes, those that fit the prompt best are offered', async () => {
    const { provider, ask } = await start({
      many: fixture({ toolCount: 300, builtIns: false }),
      lab: fixture(),
    });
    expect((await ask({ prompt: 'Report the environment' })).offered).toEqual({
      count: 128,
      of: expect.any(Number),
    });
    expect(JSON.stringify(provider.requests[0].tools)).toContain('mcp_lab_env');
  });
});

test('`talaria ask` prints JSON alone, runs /tools, and fails when stopped early or with no model', async () => {
  const provider = await startProvider();
  const machine = createMachine(stringify({ model: provider.block(), mcp_servers: { lab: fixture() } }));
  provider.script(echo('hi'), { text: 'It said hi' });
  expect(await machine.json('ask', 'Echo')).toMatchObject({
    text: 'It said hi',
    end: 'done',
    entries: [{ name: 'mcp_lab_echo', result: { outcome: 'ok' } }, { type: 'assistant' }],
  });
  expect((await machine.json('ask', '/tools')).tools).toContain('mcp_lab_echo');
  provider.reply = () => echo('again');
  expect(await machine.run(['ask', '--rounds', '1', '-'], 'Loop')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Stopped after 1 round of'),
  });
  expect((await machine.run(['ask', ' '])).code).toBe(2);
  machine.writeConfig({});
  expect(await machine.run(['ask', 'Hi'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No model is set up'),
  });
}, 120_000);

test('`talaria ask --json` shows the calls that were made before the provider failed', async () => {
  const provider = await startProvider();
  const machine = createMachine(stringify({ model: provider.block(), mcp_servers: { lab: fixture() } }));
  provider.script(echo('hi'), { status: 500, text: `Down for ${MODEL_KEY}` });
  const { stdout, code } = await machine.run(['ask', '--json', 'Echo']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    error: expect.stringContaining('Down for [REDACTED]'),
    entries: [{ name: 'mcp_lab_echo', result: { outcome: 'ok' } }],
  });
}, 120_000);
