import { z } from 'zod';
import type { Cancel, Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { homeFile, type StoredFile } from '#core/storage/stored-file';

const SAVE_AFTER_MS = 2000;

const storedSchema = z.object({ calls: z.array(z.tuple([z.string(), z.number()])) });

/** When each agent last made a call. A call only notes the time: saving and announcing follow, once for many. */
export class LastCalls {
  readonly changed = new Emitter();
  private times = new Map<string, number>();
  private cancelSave: Cancel | undefined;
  private saving = Promise.resolve();
  private readonly file: StoredFile<z.infer<typeof storedSchema>>;

  constructor(
    home: string,
    private readonly clock: Clock,
  ) {
    this.file = homeFile(home, 'agent-calls.json', storedSchema);
  }

  load(): void {
    this.times = new Map(this.file.read()?.calls);
  }

  of(name: string): number | undefined {
    return this.times.get(name);
  }

  touch(name: string): void {
    this.times.set(name, this.clock.now());
    this.cancelSave ??= this.clock.after(SAVE_AFTER_MS, () => this.save());
  }

  async close(): Promise<void> {
    if (this.cancelSave) this.save();
    await this.saving;
  }

  private save(): void {
    this.cancelSave?.();
    this.cancelSave = undefined;
    this.changed.emit();
    // On a full disk the times live in memory alone, which is no reason to disturb anything.
    this.saving = this.file.write({ calls: [...this.times] }).catch(() => undefined);
  }
}
