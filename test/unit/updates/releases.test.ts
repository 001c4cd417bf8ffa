import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagesOf } from '#core/packages/command-line';
import { Scrubber } from '#core/secrets/scrubber';
import { packageWord } from '#core/updates/package-word';
import { isNewer, Releases } from '#core/updates/releases';
import { UpdateRecords } from '#core/updates/update-records';
import { VersionChecks } from '#core/updates/version-checks';
import { FakeClock } from '../../support/fake-clock';

const listed = (versions, tags = {}) => ({
  tags,
  releases: versions.map((text) => ({
    version: text.replace(' yanked', ''),
    publishedAt: null,
    isWithdrawn: text.endsWith(' yanked'),
  })),
});
const releasesOf = (ecosystem, ...given) => new Releases({ ecosystem, name: 'notes' }, listed(...given));

describe('the latest release', () => {
  test.each([
    ['npm', ['1.0.0', '2.0.0'], { latest: '1.0.0' }, '1.0.0'],
    ['npm', ['1.9.0', '1.10.0', '2.0.0-rc.1'], {}, '1.10.0'],
    ['PyPI', ['1.9', '1.10', '2.0rc1', '2.0.dev3', '1.11 yanked'], {}, '1.10'],
    ['PyPI', ['1.0', '1.0.post1', '0!0.9'], {}, '1.0.post1'],
    ['PyPI', ['0.1a1', '0.1b2'], {}, '0.1b2'],
    ['PyPI', ['1.0 yanked'], {}, undefined],
  ])('of %s %j is right', (ecosystem, versions, tags, latest) => {
    expect(releasesOf(ecosystem, versions, tags).latest?.version).toBe(latest);
  });

  const UNSAFE = [
    '--registry=x',
    '-9.0.0',
    '9.0.0; id',
    '9.0.0 --call x',
    '$(id)',
    '9.0.0\n',
    'file:../x',
    '${X}',
  ];
  test.each(['npm', 'PyPI'])('of %s is never an option or a shell word', (ecosystem) => {
    for (const text of UNSAFE) {
      const releases = releasesOf(ecosystem, ['1.0.0', text], { latest: text, next: text });
      expect(releases.latest.version).toBe('1.0.0');
      expect(releases.find('next')).toBeUndefined();
      expect(releases.find(text)).toBeUndefined();
    }
  });
});

test('a version, a tag and a range each find their release', () => {
  const npm = releasesOf('npm', ['1.0.0', '1.2.0', '2.0.0', '3.0.0-rc.1'], {
    latest: '2.0.0',
    next: '3.0.0-rc.1',
  });
  const found = ['v1.0.0', 'next', '^1', '', '1.1.0', 'constructor'].map(
    (wanted) => npm.find(wanted)?.version,
  );
  expect(found).toEqual(['1.0.0', '3.0.0-rc.1', '1.2.0', '2.0.0', undefined, undefined]);
  const pypi = releasesOf('PyPI', ['1.0', '1.5 yanked', '2.0']);
  expect(['1.0.0', '1.5', '<2'].map((wanted) => pypi.find(wanted).version)).toEqual(['1.0', '1.5', '1.0']);
});

test('a pre-release is ahead of the release before it, and behind its own', () => {
  expect(isNewer({ ecosystem: 'npm' }, '1.9.0', '2.0.0-rc.1')).toBe(false);
  expect(isNewer({ ecosystem: 'PyPI' }, '2.0', '2.0rc1')).toBe(true);
  expect(isNewer({ ecosystem: 'PyPI' }, '2.0', '1-odd-1')).toBe(false);
});

test.each([
  ['npx', ['-y', '@a/notes', '@a/notes'], '@a/notes', '', ['-y', 'X', '@a/notes']],
  ['npx', ['--package=notes@^1', 'notes'], '--package=notes@^1', '^1', ['X', 'notes']],
  ['sh', ['-c', 'KEY=1  npx notes@next -v'], 'notes@next', 'next', ['-c', 'KEY=1  npx X -v']],
  ['uvx', ['--from', 'My_Notes[cli]>=1,<2', 'run'], 'My_Notes[cli]>=1,<2', '>=1,<2', ['--from', 'X', 'run']],
])('the package of %s %j is found', (command, args, text, wanted, replaced) => {
  const word = packageWord(command, args, packagesOf(command, args)[0]);
  expect([word.text, word.wanted, word.replacedBy('X')]).toEqual([text, wanted, replaced]);
});

test('a slow registry costs only its own packages, and nothing is due again for a day', async () => {
  const clock = new FakeClock();
  const asked = [];
  const sourceOf = ({ subject: { name } }) => ({
    identity: null,
    ask: () => (
      asked.push(name),
      name === 'slow' ? new Promise(() => {}) : Promise.resolve(listed(['2.0.0']))
    ),
  });
  const records = new UpdateRecords(mkdtempSync(join(tmpdir(), 'u-')));
  const checks = new VersionChecks({ clock, scrubber: new Scrubber(), records, sourceOf });
  const all = ['slow', 'quick', 'quick'].map((name, id) => ({
    server: { id, name, origin: {} },
    subject: { ecosystem: 'npm', name, version: '1.0.0' },
    current: '1.0.0',
  }));

  const checked = checks.check(checks.due(all), new AbortController().signal);
  await expect.poll(() => checks.views(all)[1].latest).toBe('2.0.0');
  await clock.advance(20_000);
  await checked;
  expect(asked).toEqual(['slow', 'quick']);
  expect(checks.views(all)).toMatchObject([
    { latest: null, problem: { message: expect.stringContaining('within 20 seconds') } },
    { isBehind: true, problem: null },
    { isBehind: true },
  ]);
  expect(checks.due(all)).toEqual([]);
  await clock.advance(24 * 3_600_000);
  expect(checks.due(all)).toHaveLength(3);
});
