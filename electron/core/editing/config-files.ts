import type { Aside } from '#core/base/aside';
import type { ConfigSources, LoadedConfig } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { parseServerId } from '#shared/server-id';
import type { ConfigWriter } from './config-writer';
import type { EditedConfig, EditedProjects } from './edited-config';
import type { Masks } from './secrets/masks';
import type { SecretPlaces } from './secrets/secret-places';

/** What it takes to edit one file. */
export interface FormParts {
  config: EditedConfig;
  sources: ConfigSources;
  scrubber: Scrubber;
  aside: Aside;
  writer: ConfigWriter;
  masks: Masks;
  places: () => SecretPlaces;
  /** The user's servers and those of trusted projects, by id. One keychain serves them all. */
  everyEntry: () => LoadedConfig['entries'];
  /** Runs one piece of work at a time, so that two never pick the same free name. */
  inTurn: <Result>(work: () => Promise<Result>) => Promise<Result>;
}

/** Finds the file that an edit is for, by the ids of its servers. */
export class ConfigFiles {
  /** Kept, because an editor remembers the texts that open forms were made from. */
  private readonly ofProjects = new Map<string, FormParts>();

  constructor(
    private readonly users: FormParts,
    private readonly config: ConfigStore,
    private readonly projects: EditedProjects,
    private readonly partsFor: (config: EditedConfig) => FormParts,
  ) {}

  /** With no folder, the user's config. */
  async of(folder: string | null | undefined): Promise<FormParts> {
    if (!folder) return this.users;
    const config = await this.projects.open(folder);
    const parts = this.ofProjects.get(config.project.path) ?? this.partsFor(config);
    this.ofProjects.set(config.project.path, parts);
    return parts;
  }

  async ofServer(id: string): Promise<{ parts: FormParts; name: string }> {
    const { name, project } = this.parse(id);
    return { parts: await this.of(project), name };
  }

  async ofServers(ids: string[]): Promise<FormParts> {
    const [project, ...others] = new Set(ids.map((id) => this.parse(id).project));
    if (others.length > 0) throw new TalariaError('invalid', say('projects:oneFileAtATime'));
    return this.of(project);
  }

  /** The operations come back with their servers named as the file names them. */
  async ofOperations(given: Operation[]): Promise<{ parts: FormParts; operations: Operation[] }> {
    const operations = given.map((step) => ({ ...step, server: this.parse(step.server).name }));
    return { parts: await this.ofServers(given.map(({ server }) => server)), operations };
  }

  /** Nothing stops a name in the user's config from looking like an id. */
  private parse(id: string): ReturnType<typeof parseServerId> {
    return this.config.current.entries.has(id) ? { name: id, project: null } : parseServerId(id);
  }
}
