import pLimit from 'p-limit';
import { messageOf, TalariaError } from '#shared/errors';
import { mapValues, say, type Message } from '#shared/message';
import type { VersionView } from '#shared/updates';
import type { Clock } from '#core/base/clock';
import { onAbort, unlessAborted } from '#core/base/signal';
import { digest } from '#core/catalog/listing/stored-listing';
import type { Scrubber } from '#core/secrets/scrubber';
import { undoable, type Packaged } from './packaged';
import { isNewer, Releases } from './releases';
import type { ReleaseSource } from './sources';
import type { UpdateRecords } from './update-records';

const DEADLINE_SECONDS = 20;
const DAY_MS = 24 * 3_600_000;
/** Each question to npm is a process. */
const AT_ONCE = 4;

export interface VersionCheckParts {
  clock: Clock;
  scrubber: Scrubber;
  records: UpdateRecords;
  sourceOf: (packaged: Packaged) => ReleaseSource;
}

/** Asks registries for releases, and remembers each package's latest. */
export class VersionChecks {
  private readonly problems = new Map<string, Message>();

  constructor(private readonly parts: VersionCheckParts) {}

  views(all: Packaged[]): VersionView[] {
    const { checks, switches } = this.parts.records.read();
    return all.map((packaged) => {
      const { server, subject, current } = packaged;
      const key = this.keyOf(packaged);
      const { latest = null, at = null } = checks.find((check) => check.key === key) ?? {};
      const made = undoable(packaged, switches);
      return {
        server: server.id,
        ecosystem: subject.ecosystem,
        package: subject.name,
        current,
        pinned: subject.version !== null,
        latest,
        isBehind: latest !== null && current !== null && isNewer(subject, latest, current),
        checkedAt: at,
        problem: this.problems.get(key) ?? null,
        undo: made ? { version: made.from } : null,
      };
    });
  }

  /** Those whose registry has not been asked within a day. */
  due(all: Packaged[]): Packaged[] {
    const { clock, records } = this.parts;
    const recent = records.read().checks.filter(({ at }) => Math.abs(clock.now() - at) < DAY_MS);
    const keys = new Set(recent.map(({ key }) => key));
    return all.filter((packaged) => !keys.has(this.keyOf(packaged)));
  }

  /** Asks once for each package. A registry's silence becomes the `problem` in its servers' views. */
  async check(all: Packaged[], signal: AbortSignal): Promise<void> {
    const each = new Map(all.map((packaged) => [this.keyOf(packaged), packaged]));
    await pLimit(AT_ONCE).map(each.values(), (packaged) => this.releasesOf(packaged, signal));
  }

  /** Or why there are none. It rejects only when `signal` aborts. */
  async releasesOf(packaged: Packaged, signal: AbortSignal): Promise<Releases | Message> {
    const { clock, records } = this.parts;
    const key = this.keyOf(packaged);
    signal.throwIfAborted();
    const answer = await this.ask(packaged, signal);
    signal.throwIfAborted();
    if (answer instanceof Releases) this.problems.delete(key);
    else this.problems.set(key, answer);
    await records.noteCheck(
      key,
      clock.now(),
      answer instanceof Releases ? answer.latest?.version : undefined,
    );
    return answer;
  }

  private async ask(packaged: Packaged, signal: AbortSignal): Promise<Releases | Message> {
    const { clock, scrubber, sourceOf } = this.parts;
    const { subject } = packaged;
    const request = new AbortController();
    const tooSlow = new TalariaError('unavailable', say('updating:tooSlow', { seconds: DEADLINE_SECONDS }));
    const stops = [
      clock.after(DEADLINE_SECONDS * 1000, () => request.abort(tooSlow)),
      onAbort(signal, () => request.abort()),
    ];
    try {
      return new Releases(
        subject,
        await unlessAborted(sourceOf(packaged).ask(request.signal), request.signal),
      );
    } catch (error) {
      const reason = error instanceof TalariaError ? error : messageOf(error);
      const problem = say('updating:noAnswer', { package: subject.name, reason });
      return mapValues(problem, (text) => scrubber.scrub(text));
    } finally {
      for (const stop of stops) stop();
    }
  }

  private keyOf(packaged: Packaged): string {
    const { ecosystem, name } = packaged.subject;
    return digest([ecosystem, name, this.parts.sourceOf(packaged).identity]);
  }
}
