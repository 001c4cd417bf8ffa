import { z } from 'zod';

/** An advisory that the user lets pass for one package. */
export const allowanceSchema = z.object({
  ecosystem: z.enum(['npm', 'PyPI']),
  name: z.string(),
  advisory: z.string(),
});
export type Allowance = z.infer<typeof allowanceSchema>;

export interface FoundEndpoint {
  /** As the entry would have it, with masks for literal secrets. */
  url: string;
  /** `null` when it asks for credentials first. */
  tools: number | null;
}
