import { createStore, useStore, type StoreApi } from 'zustand';
import { reportUnsaved, type UnsavedName } from './unsaved';

/** Which of several values is meant. What belongs to a server follows it through a rename. */
export interface KeptKey {
  server?: string;
  part?: string;
}

interface Held<Value> {
  place: KeptKey;
  value: Value;
}

const keyOf = ({ server, part }: KeptKey): string => JSON.stringify([server, part]);

const everything = new Set<{ rename: (from: string, to: string) => void }>();

/** A piece of a page's state that lasts until the window closes. Declare it once, outside the component. */
export class Kept<Value> {
  readonly store: StoreApi<ReadonlyMap<string, Held<Value>>> = createStore(() => new Map());

  /** `unsavedName` names a value that is not to be lost unasked, and answers nothing for any other. */
  constructor(
    private readonly initial: Value,
    unsavedName?: (value: Value, place: KeptKey) => UnsavedName | undefined,
  ) {
    everything.add(this);
    if (!unsavedName) return;
    this.store.subscribe(() =>
      reportUnsaved(
        this,
        this.all().flatMap(({ value, place }) => unsavedName(value, place) ?? []),
      ),
    );
  }

  get(place: KeptKey = {}): Value {
    const held = this.store.getState().get(keyOf(place));
    return held ? held.value : this.initial;
  }

  set(value: Value, place: KeptKey = {}): void {
    const next = new Map(this.store.getState());
    next.delete(keyOf(place));
    this.store.setState(next.set(keyOf(place), { place, value }), true);
  }

  /** The one that was set last comes last. */
  all(): Held<Value>[] {
    return [...this.store.getState().values()];
  }

  /** Gives `to` what `from` has, in place of its own. */
  rename(from: string, to: string): void {
    const moved = this.all()
      .filter(({ place }) => place.server !== to)
      .map((held) => (held.place.server === from ? { ...held, place: { ...held.place, server: to } } : held));
    this.store.setState(new Map(moved.map((held) => [keyOf(held.place), held])), true);
  }
}

/** `useState` for a value that is still there when the user comes back to the page. */
export function useKept<Value>(kept: Kept<Value>, place?: KeptKey): [Value, (value: Value) => void] {
  return [useStore(kept.store, () => kept.get(place)), (value) => kept.set(value, place)];
}

export function keepThroughRename(from: string, to: string): void {
  for (const kept of everything) kept.rename(from, to);
}
