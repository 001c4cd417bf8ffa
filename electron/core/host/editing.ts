import type { LoadedConfig } from '#core/config/loaded-config';
import type { EditedProjects } from '#core/editing/edited-config';
import { fileOf, requireEditable, writtenEntries } from '#core/projects/project-file';
import type { Projects } from '#core/projects/projects';
import type { ConfigLocation } from '#shared/config';
import { serverId } from '#shared/server-id';
import { byIdentity } from '#core/base/memo';
import { createEditing, type EditingNeeds } from '#core/editing/editing';
import type { ConfigChoice } from './config-choice';

/** Projects' files, as editing takes them. */
function editedProjects(projects: Projects): EditedProjects {
  return {
    async open(folder) {
      const path = await projects.find(folder);
      await requireEditable(path);
      const location: ConfigLocation = { path: fileOf(path), origin: 'flag' };
      return {
        current: { location },
        async reload() {
          // A worktree's trust may hang on this project's.
          await projects.load();
          const { file, problems } = await projects.read(path);
          return { location, entries: writtenEntries(file), problems };
        },
        project: {
          path,
          keepingTrust: (edit, write) => projects.keepingTrust(path, edit, write),
          expand: (server, edit, sources) => projects.expandEdited(path, server, edit, sources),
        },
      };
    },
    entries: (): LoadedConfig['entries'] =>
      new Map(
        projects.all.flatMap(({ path, entries }) =>
          [...entries].map(([name, entry]) => [serverId(name, path), entry] as const),
        ),
      ),
  };
}

export type EditingHost = EditingNeeds & { projects: Projects; choice: ConfigChoice };

/** A host's one `Editing`. Agents edit nothing, so the host starts without this module, and the handlers bring it. */
export const editingOf = byIdentity((host: EditingHost) =>
  createEditing(host, editedProjects(host.projects), (location) => host.choice.hermes.isShared(location)),
);
