import type { BrokenEntry, ConfigSources, LoadedConfig, ServerEntry } from '#core/config/loaded-config';
import type { FileEdit } from '#shared/edits';

/** What editing needs of a file of servers, the user's or a project's. */
export interface EditedConfig {
  readonly current: Pick<LoadedConfig, 'location'>;
  /** Has the running servers follow the file. */
  reload: () => Promise<Pick<LoadedConfig, 'location' | 'entries' | 'problems'>>;
  project?: EditedProject;
}

export interface EditedProject {
  path: string;
  /** Runs `write`, and carries the project's trust over what it changed. */
  keepingTrust: (edit: FileEdit, write: () => Promise<void>) => Promise<void>;
  /** `server` as it would run after `edit`. Rejects if it would not be trusted then. */
  expand: (
    server: string,
    edit: FileEdit,
    sources: ConfigSources,
  ) => Promise<{ entry: ServerEntry | BrokenEntry; secrets: string[] }>;
}

export interface EditedProjects {
  /** The file of the project that `folder` is in. */
  open: (folder: string) => Promise<EditedConfig & { project: EditedProject }>;
  /** The entries of every trusted project, by id. */
  entries: () => LoadedConfig['entries'];
}
