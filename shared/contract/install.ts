import { z } from 'zod';
import type { Problem } from '../config';
import { SCOPES } from '../config-keys';
import type { InstallPlan } from '../install';
import { typed } from './declare';

export const installMethods = {
  /** A `server.json`, unchecked. It is read once, so that a form cannot change under the user's hands. */
  'install.read': {
    input: z.union([z.object({ name: z.string() }), z.object({ path: z.string() })]),
    output: typed<{ json: unknown } | { problem: Problem }>(),
  },
  /** What installing would add. It runs and contacts nothing; `config.test` and `config.submit` do the rest. */
  'install.plan': {
    input: z.object({
      json: z.unknown(),
      /** One of the plan's ways. By default, the best whose runtime is there. */
      via: z.string().optional(),
      name: z.string().optional(),
      answers: z.record(z.string(), z.array(z.string())).default({}),
      scope: z.enum(SCOPES).optional(),
      /** For this project's file. */
      project: z.string().optional(),
      /** What a relative path among the answers is counted from. */
      folder: z.string().optional(),
      sandbox: z.boolean().default(true),
      /** In place of those that are proposed for the sandbox. */
      hosts: z.array(z.string()).optional(),
      /** In addition to those. */
      moreHosts: z.array(z.string()).default([]),
      /** A missing runtime is then only a warning. */
      dryRun: z.boolean().default(false),
    }),
    output: typed<InstallPlan>(),
  },
};
