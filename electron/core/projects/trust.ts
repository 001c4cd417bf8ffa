import { z } from 'zod';
import type { Clock } from '#core/base/clock';
import { withLock } from '#core/storage/lock';
import { homeFile, type StoredFile } from '#core/storage/stored-file';
import type { Operation } from '#shared/edits';
import type { Claim } from './claims';
import type { ProjectFile } from './project-file';

/** As many as there are edits to undo. */
const MOST_FORMER = 50;

const grantSchema = z.object({
  /** The version of the file's text, which shows whether a worktree's file is identical. */
  version: z.string(),
  servers: z.array(z.object({ name: z.string(), digest: z.string() })),
  /** Digests that an edit through Talaria replaced, and that an undo may bring back. */
  former: z.array(z.string()),
});
const storedSchema = z.object({
  projects: z.array(z.object({ path: z.string(), grant: grantSchema.nullable() })),
});

/** What the user has allowed one project. */
export type TrustGiven = z.infer<typeof grantSchema>;

/** By project. `null` where the user withdrew trust, which also keeps a worktree from inheriting it. */
export type TrustByProject = Map<string, TrustGiven | null>;

export class TrustStore {
  private readonly file: StoredFile<z.infer<typeof storedSchema>>;

  constructor(
    home: string,
    private readonly clock: Clock,
  ) {
    this.file = homeFile(home, 'projects.json', storedSchema);
  }

  /** A file that cannot be read trusts nothing. Its notice says why, and writing it is refused. */
  read(): TrustByProject {
    try {
      return this.grants();
    } catch {
      return new Map();
    }
  }

  /** `undefined` forgets the project. */
  async set(project: string, grant: TrustGiven | null | undefined): Promise<void> {
    await withLock(this.file.path, this.clock, async () => {
      const grants = this.grants();
      if (grant === undefined) grants.delete(project);
      else grants.set(project, grant);
      await this.file.write({ projects: [...grants].map(([path, kept]) => ({ path, grant: kept })) });
    });
  }

  private grants(): TrustByProject {
    return new Map(this.file.read()?.projects.map(({ path, grant }) => [path, grant]));
  }
}

export const digestsOf = (grant: TrustGiven | null | undefined): Map<string, string> =>
  new Map(grant?.servers.map(({ name, digest }) => [name, digest]));

export function grantFor({ version, claims }: ProjectFile): TrustGiven {
  return { version, servers: [...claims].map(([name, { digest }]) => ({ name, digest })), former: [] };
}

/** An entry with an error runs nothing, so a slip in one does not stop the others. */
export function covers(grant: TrustGiven, { parsed, claims }: ProjectFile): boolean {
  const allowed = digestsOf(grant);
  return (
    parsed.parses &&
    [...claims].every(([name, { digest }]) => allowed.get(name) === digest) &&
    [...allowed.keys()].every((name) => parsed.entries.has(name))
  );
}

/** The servers that hold nothing but what the user has trusted or has just typed. */
function seenAfter(operations: Operation[], trusted: string[]): Set<string> {
  const seen = new Set(trusted);
  for (const step of operations) {
    if (step.op === 'add') seen.add(step.server);
    else if (step.op === 'remove') seen.delete(step.server);
    else if (step.op === 'rename' && seen.delete(step.server)) seen.add(step.to);
  }
  return seen;
}

/** Carries `grant` over an edit made through Talaria. An undo has no `operations`, as nothing is typed in it. */
export function grantAfterEdit(
  grant: TrustGiven,
  before: ProjectFile,
  after: ProjectFile,
  operations: Operation[],
): TrustGiven {
  const allowed = digestsOf(grant);
  const trusted = [...before.claims].filter(([name, { digest }]) => allowed.get(name) === digest);
  const names = trusted.map(([name]) => name);
  const seen = operations.length > 0 ? seenAfter(operations, names) : new Set();
  const shown = new Set(
    trusted.flatMap(([, { variables }]) =>
      variables.flatMap(({ name, value, isCredential }) => (value === null || isCredential ? [] : name)),
    ),
  );
  // A user who types `${PATH}` has not seen the value that the project's `.env` gives it.
  const takesNothingUnseen = ({ variables }: Claim): boolean =>
    variables.every(({ name, value, isCredential }) => value === null || shown.has(name) || isCredential);

  for (const name of before.parsed.entries.keys()) if (!after.parsed.entries.has(name)) allowed.delete(name);
  for (const [name, claim] of after.claims) {
    if ((seen.has(name) && takesNothingUnseen(claim)) || grant.former.includes(claim.digest))
      allowed.set(name, claim.digest);
  }
  const replaced = grant.servers.filter(({ name, digest }) => allowed.get(name) !== digest);
  return {
    version: after.version,
    servers: [...allowed].map(([name, digest]) => ({ name, digest })),
    former: [...grant.former, ...replaced.map(({ digest }) => digest)].slice(-MOST_FORMER),
  };
}
