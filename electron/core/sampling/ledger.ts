import pLimit from 'p-limit';
import { z } from 'zod';
import { REFUSAL_REASONS } from '#shared/sampling';
import type { Clock } from '#core/base/clock';
import { homeFile, type StoredFile } from '#core/storage/stored-file';

const daySchema = z.object({
  server: z.string(),
  /** The local midnight that began the day. */
  day: z.number(),
  requests: z.number(),
  tokens: z.number(),
  refusals: z.partialRecord(z.enum(REFUSAL_REASONS), z.number()),
  /** Whether any request was passed on, on this day or before. */
  hasSampled: z.boolean(),
});
export type Day = z.infer<typeof daySchema>;

/** What each server has used today. It is kept on disk, so a restart grants no new budget. */
export class Ledger {
  private readonly file: StoredFile<{ servers: Day[] }>;
  private readonly days = new Map<string, Day>();
  private readonly inTurn = pLimit(1);
  private isSaveWaiting = false;

  constructor(
    home: string,
    private readonly clock: Clock,
  ) {
    const schema = z.object({ servers: z.array(daySchema) });
    this.file = homeFile(home, 'sampling.json', schema);
  }

  load(): void {
    for (const day of this.file.read()?.servers ?? []) this.days.set(day.server, day);
  }

  get msToMidnight(): number {
    return new Date(this.clock.now()).setHours(24, 0, 0, 0) - this.clock.now();
  }

  today(server: string): Day {
    const day = new Date(this.clock.now()).setHours(0, 0, 0, 0);
    const last = this.days.get(server);
    if (last?.day === day) return last;
    return { server, day, requests: 0, tokens: 0, refusals: {}, hasSampled: last?.hasSampled ?? false };
  }

  update(server: string, change: (today: Day) => Partial<Day>): void {
    const today = this.today(server);
    this.days.set(server, { ...today, ...change(today) });
    if (this.isSaveWaiting) return;
    this.isSaveWaiting = true;
    void this.inTurn(() => this.save());
  }

  saved(): Promise<void> {
    return this.inTurn(() => undefined);
  }

  private async save(): Promise<void> {
    this.isSaveWaiting = false;
    // On a full disk the figures in memory still bind, and the next change tries again.
    await this.file.write({ servers: [...this.days.values()] }).catch(() => undefined);
  }
}
