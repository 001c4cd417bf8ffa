import { z } from 'zod';
import type { ConfigReport } from '../config';
import type { ProjectReview, ProjectView } from '../projects';
import { typed } from './declare';

/** Any folder of the project, as an absolute path. */
const inProject = z.object({ folder: z.string().min(1) });

export const projectMethods = {
  /** Reads every project's file again first. The project of `folder` is listed too, if it has a file. */
  'projects.list': { input: inProject.partial(), output: typed<ProjectView[]>() },
  /** The project that `folder` is in. Rejects if the folder is gone, or in no project. */
  'projects.find': { input: inProject, output: typed<ProjectView>() },
  /** As `config.check`, for the project's file. It takes no trust. */
  'projects.check': { input: inProject, output: typed<ConfigReport>() },
  /** Runs nothing and asks no keychain. Rejects if there is no file, or it does not parse. */
  'projects.review': { input: inProject, output: typed<ProjectReview>() },
  /** Rejects with `conflict` if the file no longer asks for what the review with this digest showed. */
  'projects.trust': { input: inProject.extend({ digest: z.string() }), output: typed<ProjectView>() },
  /** Stops the project's own servers. A project whose file is gone is forgotten. */
  'projects.untrust': { input: inProject, output: typed<ProjectView>() },
};
