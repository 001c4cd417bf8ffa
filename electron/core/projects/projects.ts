import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { onAbort } from '#core/base/signal';
import { readEnvText } from '#core/config/env-file';
import type { BrokenEntry, ConfigSources, ServerEntry } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { ToolsetLists } from '#shared/config';
import type { FileEdit } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { ProjectReview, ProjectView, Trust } from '#shared/projects';
import { expandOwnServers, withUsersGuards } from './own-servers';
import { Project, standingOf, type LoadedProject } from './project';
import { envFileOf, fileOf, isFolder, projectFileOf, type ProjectFile } from './project-file';
import { projectOf } from './project-folder';
import { reviewDigestOf, reviewOf, type ReviewSources } from './review';
import { covers, grantAfterEdit, grantFor, TrustStore, type TrustGiven } from './trust';

export interface ProjectConfig {
  path: string;
  file: string;
  trust: Trust;
  /** Empty unless trusted. Each has the guards of the user's entry of its name, and its paths are absolute. */
  entries: Map<string, ServerEntry | BrokenEntry>;
  /** They narrow the user's servers whatever the trust. */
  toolsets: ToolsetLists;
  /** The exact values to scrub. */
  secrets: string[];
}

interface ProjectsParts extends ReviewSources {
  home: string;
  clock: Clock;
  config: ConfigStore;
  /** A host that lives for one command watches nothing. */
  resident: boolean;
}

/** Maps compare without their order, which settles name collisions. */
const comparable = (config: ProjectConfig): unknown => ({ ...config, entries: [...config.entries] });

/** The projects in use, and those that the user has trusted or untrusted. Each is named by its real path. */
export class Projects {
  /** What `configOf` returns for this project has changed, perhaps to `undefined`. */
  readonly changed = new Emitter<[project: string]>();
  readonly viewsChanged = new Emitter();

  private readonly store: TrustStore;
  private readonly projects = new Map<string, Project>();
  private readonly published = new Map<string, { config: ProjectConfig; view: ProjectView }>();
  /** Those with a record in the store. They are followed with no session, so that their rows and sign-ins last. */
  private recorded = new Set<string>();
  private isClosed = false;

  constructor(private readonly parts: ProjectsParts) {
    this.store = new TrustStore(parts.home, parts.clock);
    parts.config.onChange(() => this.projects.forEach((project) => this.publish(project)));
  }

  /** Reads what is trusted and every project's file, also again. */
  async load(): Promise<void> {
    this.recorded = new Set(this.store.read().keys());
    for (const path of this.recorded) this.open(path);
    await Promise.all([...this.projects.values()].map((project) => project.refresh()));
  }

  close(): void {
    this.isClosed = true;
    for (const project of this.projects.values()) project.unwatch();
  }

  /** The project of a folder that the user named. */
  async find(folder: string): Promise<string> {
    // A folder that has gone may still be on record, and is not part of the project above it.
    const isGone = !(await isFolder(folder));
    if (isGone && this.store.read().has(folder)) return folder;
    if (isGone) throw new TalariaError('not-found', say('projects:folderGone', { path: folder }));
    const project = projectOf(folder, this.parts.sources.userHome);
    if (project === null) throw new TalariaError('invalid', say('projects:notAProject', { path: folder }));
    return project;
  }

  configOf(project: string): ProjectConfig | undefined {
    return this.published.get(project)?.config;
  }

  get all(): ProjectConfig[] {
    return [...this.published.values()].map(({ config }) => config);
  }

  get views(): ProjectView[] {
    return [...this.published.values()].map(({ view }) => view).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Resolves once the project's file is read, and follows it until `signal` aborts. Never rejects. */
  async follow(path: string, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const project = this.open(path);
    project.followers++;
    onAbort(signal, () => {
      project.followers--;
      this.publish(project);
    });
    await project.refresh();
  }

  /** Reads the project's file now, whether or not it is followed. */
  read(path: string): Promise<LoadedProject> {
    return this.using(path, (project) => project.refresh());
  }

  async viewOf(path: string): Promise<ProjectView> {
    return this.using(path, async (project) => viewOf(project, await project.refresh()));
  }

  async review(path: string): Promise<ProjectReview> {
    return reviewOf(path, await this.readWhole(path), this.parts);
  }

  /** Trusts the file only if it still asks for what the review with `digest` showed. */
  async trust(path: string, digest: string): Promise<ProjectView> {
    const { file } = await this.readWhole(path);
    if (reviewDigestOf(file) !== digest)
      throw new TalariaError('conflict', say('projects:changedMeanwhile', { file: fileOf(path) }));
    await this.store.set(path, grantFor(file));
    await this.load();
    return this.viewOf(path);
  }

  async untrust(path: string): Promise<ProjectView> {
    const { file } = await this.read(path);
    await this.store.set(path, file.exists ? null : undefined);
    await this.load();
    return this.viewOf(path);
  }

  /** Runs `write`, which makes the edit, and carries trust over what it changed. */
  keepingTrust(path: string, edit: FileEdit, write: () => Promise<void>): Promise<void> {
    return this.using(path, (project) =>
      project.unread(async () => {
        const { grant } = await this.afterEdit(path, edit);
        await write();
        if (grant) await this.store.set(path, grant);
      }),
    );
  }

  /** `name` as it would run after an edit that is not saved yet. */
  async expandEdited(
    path: string,
    name: string,
    edit: FileEdit,
    sources: ConfigSources,
  ): Promise<{ entry: ServerEntry | BrokenEntry; secrets: string[] }> {
    const { file, grant } = await this.afterEdit(path, { ...edit, before: edit.before || null });
    if (!grant || !covers(grant, file))
      throw new TalariaError('invalid', say('projects:notTrusted', { path }));
    const { entries, secrets } = await expandOwnServers(path, file, sources);
    const entry = withUsersGuards(entries, this.parts.config.current).get(name);
    if (!entry) throw new TalariaError('not-found', say('editing:noSuchServer', { server: name }));
    return { entry, secrets };
  }

  private async afterEdit(
    path: string,
    edit: FileEdit,
  ): Promise<{ file: ProjectFile; grant: TrustGiven | null }> {
    const envText = await readEnvText(envFileOf(path)).catch(() => '');
    const [before, file] = [projectFileOf(edit.before, envText), projectFileOf(edit.after, envText)];
    // In a file that the user starts, there is nothing of anybody else's.
    const { grant } = before.exists
      ? await standingOf(path, before, this.store.read())
      : { grant: grantFor(before) };
    return { file, grant: grant && grantAfterEdit(grant, before, file, edit.operations) };
  }

  private async readWhole(path: string): Promise<LoadedProject> {
    const reading = await this.read(path);
    const [file, [problem]] = [fileOf(path), reading.problems];
    if (!reading.file.exists)
      throw new TalariaError('not-found', problem ?? say('projects:noFile', { file }));
    if (!reading.parses && problem)
      throw new TalariaError(
        'invalid',
        say('projects:unparsed', { file, line: problem.line, reason: problem }),
      );
    return reading;
  }

  /** Keeps one `Project` for the path while `work` runs, without making it known. */
  private async using<Result>(path: string, work: (project: Project) => Promise<Result>): Promise<Result> {
    const project = this.open(path);
    project.requests++;
    try {
      return await work(project);
    } finally {
      project.requests--;
      this.publish(project);
    }
  }

  private open(path: string): Project {
    const { clock, sources } = this.parts;
    const project =
      this.projects.get(path) ??
      new Project(path, { clock, sources, store: this.store, onRead: (read) => this.publish(read) });
    this.projects.set(path, project);
    return project;
  }

  private publish(project: Project): void {
    const { path, reading } = project;
    if (this.isClosed || this.projects.get(path) !== project) return;
    const before = this.published.get(path);
    // A worktree has no record of its own, and its servers must outlast a session like any trusted project's.
    if (project.followers === 0 && !this.recorded.has(path) && !reading?.inheritedFrom) {
      project.unwatch();
      this.published.delete(path);
      if (project.requests === 0) this.projects.delete(path);
    } else if (reading) {
      const config = this.configFrom(path, reading);
      const isSame = before && isDeepStrictEqual(comparable(before.config), comparable(config));
      this.published.set(path, { config: isSame ? before.config : config, view: viewOf(project, reading) });
      if (this.parts.resident) project.watch();
    }
    const now = this.published.get(path);
    if (now?.config !== before?.config) this.changed.emit(path);
    if (!isDeepStrictEqual(now?.view, before?.view)) this.viewsChanged.emit();
  }

  private configFrom(path: string, { trust, entries, file, secrets }: LoadedProject): ProjectConfig {
    const guarded = withUsersGuards(entries, this.parts.config.current);
    return { path, file: fileOf(path), trust, entries: guarded, toolsets: file.parsed.toolsets, secrets };
  }
}

function viewOf(
  { path, followers }: Project,
  { trust, inheritedFrom, isDeclined, file, problems }: LoadedProject,
): ProjectView {
  const servers = [...file.parsed.entries.keys()];
  const { version } = file;
  return {
    path,
    file: fileOf(path),
    version,
    trust,
    isDeclined,
    inheritedFrom,
    servers,
    sessions: followers,
    problems,
  };
}
