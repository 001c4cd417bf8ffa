import { unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { inPlace, type Aside } from '#core/base/aside';
import type { Cancel, Clock } from '#core/base/clock';
import type { ConfigLocation } from '#shared/config';
import { envPathOf } from './env-file';
import { loadConfig } from './load';
import { profileOf } from './locate';
import type { ConfigSources, LoadedConfig } from './loaded-config';

/**
 * Comparing what a path leads to follows renames, retargeted links, folders made later and network drives,
 * each of which loses a watch on the file itself. Each look wakes the idle app, so they are not closer.
 */
const POLL_MS = 500;
/** Longer than one poll, so a file that is still being written is not read. */
const SETTLE_MS = 550;
/** A save that deletes or truncates first looks like a loss. A loss has to last this long to be believed. */
const LOSS_MS = 1500;

/** The config in use: the latest reading that parsed. */
export class ConfigStore {
  private readonly listeners = new Set<(config: LoadedConfig) => void>();
  private readonly inTurn = pLimit(1);
  private unwatch?: Cancel;
  private cancelTimer?: Cancel;
  /** Counts what makes a reading that is under way obsolete. */
  private changes = 0;

  private constructor(
    private loaded: LoadedConfig,
    private readonly sources: ConfigSources,
    private readonly clock: Clock,
    private readonly aside: Aside,
  ) {}

  /** No call waits yet, so the first reading is not worth a thread. */
  static async open(
    location: ConfigLocation,
    sources: ConfigSources,
    clock: Clock,
    aside: Aside = inPlace,
  ): Promise<ConfigStore> {
    return new ConfigStore(await loadConfig(location, sources), sources, clock, aside);
  }

  get current(): LoadedConfig {
    return this.loaded;
  }

  /** Called when a reading differs from the one before. */
  onChange(listener: (config: LoadedConfig) => void): Cancel {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  reload(): Promise<LoadedConfig> {
    return this.inTurn(async () => this.adopt(await this.read()));
  }

  /** Nothing of the old file is kept, even if the new one does not parse. */
  switchTo(location: ConfigLocation): Promise<LoadedConfig> {
    return this.inTurn(async () => {
      const loaded = this.adopt(await loadConfig(location, this.sources, this.aside));
      if (this.unwatch) this.watch();
      return loaded;
    });
  }

  /** Follows the file and its `.env` until `close`. */
  watch(): void {
    this.unwatch?.();
    const { location } = this.loaded;
    const paths = [...new Set([location.path, profileOf(location)])].flatMap((path) => [
      path,
      envPathOf(path),
    ]);
    const changed = (): void => this.readAfter(SETTLE_MS);
    for (const path of paths) watchFile(path, { interval: POLL_MS, persistent: false }, changed);
    this.unwatch = () => paths.forEach((path) => unwatchFile(path, changed));
    // The files may have changed since they were read.
    changed();
  }

  close(): void {
    this.changes += 1;
    this.cancelTimer?.();
    this.unwatch?.();
    this.unwatch = undefined;
    this.listeners.clear();
  }

  private readAfter(ms: number): void {
    const changes = (this.changes += 1);
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(ms, () => {
      void this.inTurn(async () => {
        const next = await this.read();
        if (changes !== this.changes) return;
        if (ms < LOSS_MS && losesSomething(this.loaded, next)) this.readAfter(LOSS_MS);
        else this.adopt(next);
      });
    });
  }

  private async read(): Promise<LoadedConfig> {
    const next = await loadConfig(this.loaded.location, this.sources, this.aside, this.loaded);
    return next.parses
      ? next
      : {
          ...this.loaded,
          exists: next.exists,
          version: next.version,
          parses: false,
          entries: next.entries,
          problems: next.problems,
        };
  }

  private adopt(next: LoadedConfig): LoadedConfig {
    // Maps compare without their order, which settles name collisions.
    const comparable = (config: LoadedConfig): unknown => ({ ...config, entries: [...config.entries] });
    if (isDeepStrictEqual(comparable(next), comparable(this.loaded))) return this.loaded;
    this.loaded = next;
    for (const listener of this.listeners) listener(next);
    return next;
  }
}

function losesSomething(before: LoadedConfig, after: LoadedConfig): boolean {
  return (
    after.secrets.length < before.secrets.length ||
    [...before.entries].some(([name, old]) => {
      const now = after.entries.get(name);
      return !now || ('config' in old && (!('config' in now) || now.unset.length > old.unset.length));
    })
  );
}
