import { reportOf } from '#core/config/report';
import { writtenEntries } from '#core/projects/project-file';
import { projectOf } from '#core/projects/project-folder';
import type { Handlers } from '#shared/contract/declare';
import type { projectMethods } from '#shared/contract/projects';
import type { Host } from '../host';

export function projectHandlers({ projects, services }: Host): Handlers<typeof projectMethods> {
  return {
    async 'projects.list'({ folder }) {
      await projects.load();
      const here = folder === undefined ? null : projectOf(folder, services.userHome);
      if (here === null || projects.configOf(here)) return projects.views;
      const view = await projects.viewOf(here);
      return view.trust === 'none' ? projects.views : [...projects.views, view];
    },
    'projects.find': async ({ folder }) => projects.viewOf(await projects.find(folder)),
    async 'projects.check'({ folder }) {
      const reading = await projects.read(await projects.find(folder));
      return reportOf({ ...reading, entries: writtenEntries(reading.file) });
    },
    'projects.review': async ({ folder }) => projects.review(await projects.find(folder)),
    'projects.trust': async ({ folder, digest }) => projects.trust(await projects.find(folder), digest),
    'projects.untrust': async ({ folder }) => projects.untrust(await projects.find(folder)),
  };
}
