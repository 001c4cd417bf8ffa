import { expect, test } from 'vitest';
import { matches } from '#core/activity/search';
import { Payload } from '#core/base/payload';
import { concludeAnswered } from '#core/call-path/conclude';
import { exposedName, withHash } from '#core/catalog/names';
import { Scrubber } from '#core/secrets/scrubber';
import { failure, tellingLine } from '#shared/failure';
import { callDetail, openHistory } from '../../support/history';

const LONG = 'list_every_open_pull_request_that_waits_for_a_review_by_the_team';

test('the store and memory find the same events by names for agents, tags and evidence', async () => {
  const { activity, list } = openHistory();
  activity.record('my-git', callDetail({ tool: 'repo.status' }));
  activity.record('db@/work/shop', callDetail({ tool: 'query', project: '/work/shop' }));
  activity.record('github', callDetail({ tool: LONG, project: '/work/blog' }));
  activity.record('文件', callDetail({ tool: 'read' }));
  activity.record('s', {
    kind: 'state',
    state: 'failed',
    failure: failure('exited', { code: 1 }, ['No API_KEY']),
  });
  activity.record('s', {
    kind: 'refresh',
    reason: 'list-changed',
    added: [{ name: 'x' }],
    removed: [],
    changed: [],
  });
  const all = await list();
  const tagged = (tag: string) => ({ text: '词', labels: [{ word: '词', tags: [tag] }] });

  for (const [filter, ids] of [
    [{ text: exposedName('my-git', 'repo.status') }, [1]],
    [{ text: 'mcp__my-git__repo_status' }, [1]],
    [{ text: 'mcp__talaria__mcp_my_git_repo_status' }, [1]],
    [{ text: withHash('mcp_my_git_repo_status', 'a clash') }, [1]],
    [{ text: 'mcp_git_repo' }, []],
    [{ text: 'MCP_DB_QUERY' }, [2]],
    [{ text: exposedName('github', LONG) }, [3]],
    [{ text: 'blog' }, [3]],
    [{ text: exposedName('文件', 'read') }, [4]],
    [{ text: 'api_key' }, [5]],
    [tagged('state:failed'), [5]],
    [tagged('failures:exited.summary'), [5]],
    [tagged('refresh:added'), [6]],
    [tagged('refresh:removed'), []],
  ]) {
    const idsOf = (events) => events.map(({ id }) => id);
    expect(idsOf(await list(filter)), JSON.stringify(filter)).toEqual(ids);
    expect(idsOf(all.filter((event) => matches(event, filter)))).toEqual(ids);
  }
});

test.each([
  [{ error: { code: 1, message: 'Internal error', data: 'No such row' } }, 'Internal error: No such row'],
  [{ error: { code: 1, message: '', data: { why: 'quota' } } }, '{"why":"quota"}'],
  [{ error: { code: 1, message: 'Busy', data: null } }, 'Busy'],
  [
    { result: { isError: true, content: [{ type: 'text', text: '\n' }], structuredContent: { why: 1 } } },
    '{"why":1}',
  ],
])('the reason of %j is on record', ({ error, result }, reason) => {
  const answer = error ? { error: Payload.of(error) } : { result: Payload.of(result) };
  expect(concludeAnswered(new Scrubber(), answer).error).toBe(reason);
});

test.each([
  [
    "  throw err;\n  ^\n\nError: Cannot find module 'x'\n    at load (a.js:1)\n  code: 'MODULE_NOT_FOUND',\n}\n\nNode.js v20.19.0",
    "Error: Cannot find module 'x'",
  ],
  [
    'Traceback (most recent call last):\n  File "a.py", line 1\n    raise KeyError(k)\nKeyError: \'TOKEN\'',
    "KeyError: 'TOKEN'",
  ],
  ['Starting\nAPI_KEY is not set\nUsage: server [options]', 'API_KEY is not set'],
  ['正在启动\n缺少密钥\n', '缺少密钥'],
  ['', undefined],
])('the telling line of %j', (output, line) => {
  expect(tellingLine(output.split('\n'))).toBe(line);
});
