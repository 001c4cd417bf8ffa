import { unwatchFile, watchFile } from 'node:fs';
import pLimit from 'p-limit';
import type { Cancel, Clock } from '#core/base/clock';
import type { ConfigSources } from '#core/config/loaded-config';
import { byLine, UnreadableError } from '#core/config/problems';
import { withSandboxesAwaited } from '#core/config/unparsed-sandboxes';
import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import type { Trust } from '#shared/projects';
import { expandOwnServers, scopeWarnings, type OwnServers } from './own-servers';
import {
  envFileOf,
  fileOf,
  projectFileOf,
  readProjectFile,
  variablesOf,
  type ProjectFile,
} from './project-file';
import { covers, type TrustGiven, type TrustByProject, type TrustStore } from './trust';
import { originOf } from './worktree';

/** As often as the user's config is looked at. */
const POLL_MS = 500;
/** Nobody waits on a project with no session, and the next session has it read at once. */
const IDLE_POLL_MS = 10_000;
/** Longer than one poll, so a file that is still being written is not read. */
const SETTLE_MS = 550;

interface Standing {
  trust: Trust;
  /** What the file was judged by. */
  grant: TrustGiven | null;
  inheritedFrom: string | null;
  isDeclined?: true;
}

/** `entries` and `secrets` are empty unless the file is trusted. */
export interface LoadedProject extends Standing, OwnServers {
  /** The last that parsed, if the one on disk does not. */
  file: ProjectFile;
  /** Whether the one on disk parses. */
  parses: boolean;
}

const NO_FILE: LoadedProject = {
  file: projectFileOf(null, ''),
  parses: true,
  trust: 'none',
  grant: null,
  inheritedFrom: null,
  entries: new Map(),
  problems: [],
  secrets: [],
};

async function inherited(
  project: string,
  file: ProjectFile,
  grants: TrustByProject,
): Promise<Standing | null> {
  const origin = await originOf(project);
  const grant = origin === null ? null : grants.get(origin);
  if (origin === null || !grant || !covers(grant, file)) return null;
  const isIdentical =
    file.version === grant.version || file.version === (await readProjectFile(origin)).version;
  return isIdentical ? { trust: 'trusted', grant, inheritedFrom: origin } : null;
}

export async function standingOf(
  project: string,
  file: ProjectFile,
  grants: TrustByProject,
): Promise<Standing> {
  const grant = grants.get(project);
  const own = { grant: grant ?? null, inheritedFrom: null };
  if (!file.exists) return { ...own, trust: 'none' };
  if (grant === null) return { ...own, trust: 'untrusted', isDeclined: true };
  if (grant && covers(grant, file)) return { ...own, trust: 'trusted' };
  return (await inherited(project, file, grants)) ?? { ...own, trust: grant ? 'changed' : 'untrusted' };
}

interface ProjectParts {
  clock: Clock;
  sources: ConfigSources;
  store: TrustStore;
  onRead: (project: Project) => void;
}

/** One project's file, kept read. */
export class Project {
  /** `undefined` until it has been read once. */
  reading: LoadedProject | undefined;
  followers = 0;
  /** Reviews and edits under way. */
  requests = 0;

  private readonly inTurn = pLimit(1);
  private watched?: { key: string; stop: Cancel };
  private cancelTimer?: Cancel;

  constructor(
    readonly path: string,
    private readonly parts: ProjectParts,
  ) {}

  /** Never rejects. */
  refresh(): Promise<LoadedProject> {
    return this.inTurn(async () => {
      const reading = await this.read().catch((error: unknown): LoadedProject => {
        const reason = say('config:file.unreadable', { path: fileOf(this.path), reason: messageOf(error) });
        return { ...NO_FILE, problems: [new UnreadableError(1, reason).problem] };
      });
      this.reading = reading;
      this.parts.onRead(this);
      return reading;
    });
  }

  /** No reading is made while `change` runs, so none sees an edit before the trust that goes with it. */
  unread<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.inTurn(change);
  }

  /** Looks at what the last reading depends on, as often as its followers need. */
  watch(): void {
    const { file } = this.reading ?? NO_FILE;
    const paths = [fileOf(this.path)];
    if (variablesOf(file).length > 0) paths.push(envFileOf(this.path));
    // With no file to lose, only the folder shows that it has gone.
    if (!file.exists) paths.push(this.path);
    const interval = this.followers > 0 ? POLL_MS : IDLE_POLL_MS;
    const key = JSON.stringify([paths, interval]);
    if (this.watched?.key === key) return;
    this.unwatch();
    const changed = (): void => {
      this.cancelTimer?.();
      this.cancelTimer = this.parts.clock.after(SETTLE_MS, () => void this.refresh());
    };
    for (const path of paths) watchFile(path, { interval, persistent: false }, changed);
    this.watched = { key, stop: () => paths.forEach((path) => unwatchFile(path, changed)) };
    // The files may have changed since they were read.
    changed();
  }

  unwatch(): void {
    this.cancelTimer?.();
    this.watched?.stop();
    this.watched = undefined;
  }

  private async read(): Promise<LoadedProject> {
    const { store, sources } = this.parts;
    const onDisk = await readProjectFile(this.path);
    const { parses } = onDisk.parsed;
    const file = parses || !this.reading?.file.exists ? onDisk : this.reading.file;
    const standing = await standingOf(this.path, file, store.read());
    const own: OwnServers =
      standing.trust === 'trusted'
        ? await expandOwnServers(this.path, file, sources)
        : { entries: new Map(), problems: file.parsed.problems, secrets: [] };
    const problems = parses
      ? [...file.problems, ...own.problems, ...scopeWarnings(file)]
      : onDisk.parsed.problems;
    const entries = parses ? own.entries : withSandboxesAwaited(own.entries, onDisk.unparsedText, problems);
    return { ...standing, ...own, entries, file, parses, problems: byLine(problems) };
  }
}
