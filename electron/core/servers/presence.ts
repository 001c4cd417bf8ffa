import type { Cancel, Clock } from '#core/base/clock';

/** Long enough for an agent to be closed and opened again. */
const LINGER_MS = 10 * 60_000;

/** Counts the sessions in each project, and tells when one has had none for a while. `null` is no project. */
export class Presence {
  private readonly projects = new Map<string | null, { sessions: number; cancelEnd?: Cancel }>();

  constructor(
    private readonly clock: Clock,
    private readonly onDeserted: (project: string | null) => void,
  ) {}

  /** Returns a function that counts the session out. */
  enter(project: string | null): Cancel {
    const present = this.projects.get(project) ?? { sessions: 0 };
    this.projects.set(project, present);
    present.cancelEnd?.();
    present.sessions++;
    return () => {
      if (--present.sessions > 0 || this.projects.get(project) !== present) return;
      present.cancelEnd = this.clock.after(LINGER_MS, () => {
        this.projects.delete(project);
        this.onDeserted(project);
      });
    };
  }

  close(): void {
    for (const { cancelEnd } of this.projects.values()) cancelEnd?.();
    this.projects.clear();
  }
}
