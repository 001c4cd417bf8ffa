import { expect, test } from 'vitest';
import { condense, IncidentTracker } from '../../../electron/main/incidents';
import { ApprovalNotices, RequestNotices } from '../../../electron/main/request-notices';
import { server, someFailure } from './views';

/** The titles shown while one server passes through `steps`, each a state and perhaps its breaker's. */
function titlesThrough(...steps: string[]) {
  const tracker = new IncidentTracker();
  return steps
    .flatMap((step) => tracker.observe(step === 'removed' ? [] : [server('git', ...step.split('/'))], []))
    .map(({ title }) => title.message);
}

const refresh = (name: string, minute: number, added = [{}]) => ({
  kind: 'refresh',
  server: name,
  time: minute * 60_000,
  added,
  removed: [],
  changed: [],
});

test('a failure notifies with its cause, and opens that server', () => {
  expect(new IncidentTracker().observe([server('git', 'failed')], [])).toMatchObject([
    {
      title: { message: 'git failed' },
      body: someFailure.summary,
      route: { page: 'server', name: 'git', tab: 'overview' },
    },
  ]);
});

test('an outage that mends itself is no incident', () => {
  expect(titlesThrough('connecting', 'connected', 'reconnecting', 'connected')).toEqual([]);
});

test('a server that fails again at each retry notifies once', () => {
  expect(titlesThrough('failed', 'failed', 'connecting', 'failed', 'connecting', 'failed')).toEqual([
    'git failed',
  ]);
});

test.each(['connected', 'disabled', 'removed'])(
  'a failure after the server was %s is a new incident',
  (between) => {
    expect(titlesThrough('failed', between, 'failed')).toEqual(['git failed', 'git failed']);
  },
);

test('trouble of another kind is news', () => {
  expect(titlesThrough('failed', 'needs-auth', 'blocked')).toEqual([
    'git failed',
    'git needs you to sign in',
    'git was blocked',
  ]);
});

test('an open breaker notifies once until it has closed, however many probes fail', () => {
  const outage = ['connected/open', 'connected/half-open', 'connected/open', 'connected/closed'];
  expect(titlesThrough(...outage, ...outage)).toEqual(['git is not answering', 'git is not answering']);
});

test('a breaker that opens on a failed server belongs to that failure', () => {
  expect(titlesThrough('failed', 'failed/open', 'connected/half-open', 'connected')).toEqual(['git failed']);
});

test('a change of tools notifies with its counts, and opens the refresh log', () => {
  expect(new IncidentTracker().observe([], [refresh('git', 0)])).toMatchObject([
    { body: { message: '1 added, 0 removed, 0 changed.' }, route: { page: 'refresh' } },
  ]);
});

test('a server that keeps changing its tools notifies again only after a quiet time', () => {
  const tracker = new IncidentTracker();
  const counts = [0, 1, 9, 18, 28].map((minute) => tracker.observe([], [refresh('git', minute)]).length);
  expect(counts).toEqual([1, 0, 0, 0, 1]);
});

test('a refresh that changed nothing is no incident', () => {
  expect(new IncidentTracker().observe([], [refresh('git', 0, [])])).toEqual([]);
});

test('requests that come together are not called trouble, and do not hide a failure', () => {
  const names = ['a', 'b', 'c'];
  const firstUses = names.map((name) => ({ kind: 'sampling', server: name, first: true }));
  const incidents = [
    ...new IncidentTracker().observe([server('d', 'failed')], []),
    ...new RequestNotices().observe(
      names.map((name) => ({ server: name })),
      firstUses,
      false,
    ),
    ...new ApprovalNotices().observe(
      names.map((name) => ({ server: name, agent: 'cli', tool: 'x' })),
      false,
    ),
  ];
  expect(condense(incidents).map(({ title, route }) => [title.message, route.page])).toEqual([
    ['d failed', 'server'],
    ['3 servers have a question for you', 'servers'],
    ['3 servers asked to use your model', 'sampling'],
    ['Calls to 3 servers wait for your approval', 'servers'],
  ]);
});

test('two servers that fail together get a notification each, and three share one', () => {
  const failing = (...names: string[]) =>
    condense(
      new IncidentTracker().observe(
        names.map((name) => server(name, 'failed')),
        [],
      ),
    );
  expect(failing('a', 'b')).toHaveLength(2);
  expect(failing('a', 'b', 'c')).toMatchObject([
    {
      title: { message: '3 servers need attention' },
      body: { message: 'a, b, c' },
      route: { page: 'servers' },
    },
  ]);
});
