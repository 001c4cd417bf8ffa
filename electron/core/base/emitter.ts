import type { Cancel } from './clock';

/** One kind of event, with typed arguments. */
export class Emitter<Arguments extends unknown[] = []> {
  private readonly listeners = new Set<(...values: Arguments) => void>();

  get hasListeners(): boolean {
    return this.listeners.size > 0;
  }

  on(listener: (...values: Arguments) => void): Cancel {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(...values: Arguments): void {
    for (const listener of this.listeners) listener(...values);
  }
}
