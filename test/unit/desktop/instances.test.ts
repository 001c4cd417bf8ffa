import { expect, test } from 'vitest';
import { IncidentTracker } from '../../../electron/main/incidents';
import { conditionOf, healthOf, worstBreaker } from '../../../shared/health';
import { server } from './views';

const instance = (project: string, ...state: string[]) => ({ ...server('', ...state), project });
const git = (...instances) => ({ ...server('git'), instances });

test('one instance in trouble is trouble, however well the others do', () => {
  const failed = git(instance('/a/shop'), instance('/a/blog', 'failed'));
  expect([healthOf(failed), conditionOf(failed).project]).toEqual(['down', '/a/blog']);
  expect(healthOf(git(instance('/a/shop'), instance('/a/blog', 'connected', 'open')))).toBe('shaky');
  expect(healthOf(server('git', 'idle'))).toBe('fine');
  const slow = { ...instance('/a/blog'), breaker: { state: 'closed', failures: 4 } };
  expect(worstBreaker(git(instance('/a/shop'), slow)).failures).toBe(4);
});

test('each project’s failure notifies once, by name', () => {
  const tracker = new IncidentTracker();
  const titles = (shop: string, blog: string) =>
    tracker
      .observe([git(instance('/a/shop', shop), instance('/a/blog', blog))], [])
      .map(({ title }) => title.message);
  expect(titles('connected', 'failed')).toEqual(['git (blog) failed']);
  expect(titles('connected', 'connecting')).toEqual([]);
  expect(titles('failed', 'failed')).toEqual(['git (shop) failed']);
});
