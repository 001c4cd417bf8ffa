import { z } from 'zod';
import type { Advisory } from './server';

/** An advisory that the user lets pass for one package. */
export const allowanceSchema = z.object({
  ecosystem: z.enum(['npm', 'PyPI']),
  name: z.string(),
  advisory: z.string(),
});
export type Allowance = z.infer<typeof allowanceSchema>;

/** The advisory spares some versions and the entry names none, so what would be installed may be clean. */
export const isAvoidable = ({ versions, package: { version } }: Advisory): boolean =>
  versions !== null && version === null;

export interface FoundEndpoint {
  /** As the entry would have it, with masks for literal secrets. */
  url: string;
  /** `null` when it asks for credentials first. */
  tools: number | null;
}
