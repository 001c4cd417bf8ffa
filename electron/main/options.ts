import { parseArgs } from 'node:util';
import { z } from 'zod';

const optionsSchema = z.object({
  hidden: z.boolean().default(false),
  demo: z.boolean().default(false),
  /** The `talaria` command is waiting in a terminal, and the app ends when it does. */
  attached: z.boolean().default(false),
  config: z.string().optional(),
  port: z.coerce.number().optional(),
});

export type DesktopOptions = z.infer<typeof optionsSchema>;

/** Chromium's switches arrive in the same list, so unknown ones are passed over. */
export function readOptions(args: string[]): DesktopOptions {
  const options = { config: { type: 'string' }, port: { type: 'string' } } as const;
  return optionsSchema.parse(parseArgs({ args, options, strict: false }).values);
}
