import * as pep440 from '@renovatebot/pep440';
import semver from 'semver';
import type { PackageRef } from '#shared/server';
import { atVersion } from '#core/packages/pin';

export interface Release {
  version: string;
  publishedAt: number | null;
  isWithdrawn: boolean;
}

/** What a registry says of one package. */
export interface ListedReleases {
  releases: Release[];
  tags: Record<string, string>;
}

interface Numbering {
  valid: (version: string) => string | null;
  compare: (a: string, b: string) => number;
  /** It leaves out pre-releases, unless the range asks for them. */
  maxSatisfying: (versions: string[], range: string) => string | null;
}

const NUMBERINGS: Record<PackageRef['ecosystem'], Numbering & { any: string }> = {
  npm: { valid: semver.valid, compare: semver.compare, maxSatisfying: semver.maxSatisfying, any: '*' },
  PyPI: { valid: pep440.valid, compare: pep440.compare, maxSatisfying: pep440.maxSatisfying, any: '>=0' },
};

export function isNewer({ ecosystem }: PackageRef, version: string, than: string): boolean {
  const { valid, compare } = NUMBERINGS[ecosystem];
  return valid(version) !== null && valid(than) !== null && compare(version, than) > 0;
}

/** A package's releases. Text that is not plainly a version is dropped here, so none can reach a command line. */
export class Releases {
  private readonly all: Release[];
  private readonly tags: Map<string, string>;

  constructor(
    private readonly subject: PackageRef,
    { releases, tags }: ListedReleases,
  ) {
    const { valid } = NUMBERINGS[subject.ecosystem];
    this.all = releases.filter(
      ({ version }) => atVersion(subject, version)?.version === version && valid(version),
    );
    this.tags = new Map(Object.entries(tags));
  }

  /** What its runner would fetch for the bare name. */
  get latest(): Release | undefined {
    const { any, compare } = NUMBERINGS[this.subject.ecosystem];
    const newest = (): Release | undefined =>
      this.offered.toSorted((a, b) => compare(a.version, b.version)).at(-1);
    return this.exactly(this.tags.get('latest')) ?? this.within(any) ?? newest();
  }

  /** For a version, a tag or a range. Only an exact version finds a withdrawn release. */
  find(wanted: string): Release | undefined {
    if (wanted === '' || wanted === 'latest') return this.latest;
    const exact = atVersion(this.subject, wanted)?.version;
    return exact ? this.exactly(exact) : (this.exactly(this.tags.get(wanted)) ?? this.within(wanted));
  }

  private get offered(): Release[] {
    return this.all.filter(({ isWithdrawn }) => !isWithdrawn);
  }

  private exactly(wanted: string | null | undefined): Release | undefined {
    const { valid, compare } = NUMBERINGS[this.subject.ecosystem];
    if (!wanted || !valid(wanted)) return undefined;
    return this.all.find(({ version }) => compare(version, wanted) === 0);
  }

  private within(range: string): Release | undefined {
    const versions = this.offered.map(({ version }) => version);
    return this.exactly(NUMBERINGS[this.subject.ecosystem].maxSatisfying(versions, range));
  }
}
