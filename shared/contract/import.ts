import { z } from 'zod';
import type { ImportPreview } from '../import';
import { typed } from './declare';

export const importMethods = {
  /** What could be added, from every app found, a file or pasted text. `config.submit` adds it. With `project`, to that project's file. */
  'import.read': {
    input: z
      .discriminatedUnion('from', [
        z.object({ from: z.literal('apps') }),
        z.object({ from: z.literal('file'), path: z.string() }),
        z.object({ from: z.literal('text'), text: z.string() }),
      ])
      .and(z.object({ project: z.string().optional() })),
    output: typed<ImportPreview>(),
  },
};
