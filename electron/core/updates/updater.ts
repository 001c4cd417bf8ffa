import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Offering } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import type { Failure } from '#shared/failure';
import { say } from '#shared/message';
import { failureOf } from '#shared/server';
import type { FailedUpdate, PreviewOutcome, UpdatePreview, UpdateStep } from '#shared/updates';
import { scrubFailure } from '#core/activity/scrub-event';
import type { CallerSession } from '#core/calls/call';
import { scanTool } from '#core/catalog/scan/scan';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Forms } from '#core/editing/forms';
import { atVersion } from '#core/packages/pin';
import type { ServerDefinition } from '#core/servers/definition';
import type { ServerServices } from '#core/servers/instance';
import { needsRestart } from '#core/servers/needs-restart';
import { attemptEnded } from '#core/servers/supervisor';
import { runTrial, type Trial } from '#core/servers/trial';
import { entryAt, whyByHand, wordOf, writeVersion, type TargetVersion } from './entry-versions';
import { switchKey, undoable, type Packaged } from './packaged';
import { isNewer, Releases, type Release } from './releases';
import { approve, changesBetween, listsAlike, newAmong } from './tool-changes';
import type { UpdateRecords } from './update-records';
import { withFreshIndex } from './uv-cache';
import type { VersionChecks } from './version-checks';

const MOST_PREVIEWS = 20;

export interface UpdaterParts {
  services: ServerServices;
  checks: VersionChecks;
  records: UpdateRecords;
  forms: Forms;
  /** Reads the files again, and gives the server as it is then. */
  reread: (id: string) => Promise<Packaged>;
}

export interface Asker {
  session: CallerSession;
  onStep: (step: UpdateStep) => void;
  signal: AbortSignal;
}

interface Previewed {
  preview: UpdatePreview;
  packaged: Packaged;
  entry: ServerEntry;
  target: TargetVersion;
  isUndo: boolean;
}

/** Moves a server between versions: a trial beside the running one, and then an edit of its entry. */
export class Updater {
  private readonly previews = new Map<string, Previewed>();
  private readonly inTurn = pLimit(1);

  constructor(private readonly parts: UpdaterParts) {}

  /** To `wanted`, or else to the latest release if that is newer. */
  async preview(packaged: Packaged, wanted: string | undefined, asker: Asker): Promise<PreviewOutcome> {
    const { subject, current } = packaged;
    asker.onStep('look-up');
    const release = await this.choose(packaged, wanted, asker.signal);
    const { version } = release;
    const stays =
      wanted === undefined ? current && !isNewer(subject, version, current) : version === subject.version;
    if (stays) return { kind: 'current', package: subject.name, from: current, to: current };
    return this.tryOut(packaged, { version }, release, asker);
  }

  /** No registry is asked, so it works offline. */
  async previewUndo(packaged: Packaged, asker: Asker): Promise<PreviewOutcome> {
    const made = undoable(packaged, this.parts.records.read().switches);
    if (!made)
      throw new TalariaError('not-found', say('updating:nothingToUndo', { server: packaged.server.name }));
    // The old word, if it named no version, would lead straight back to the new release.
    const target = made.from === null ? { version: null, word: made.word } : { version: made.from };
    return this.tryOut(packaged, target, null, asker);
  }

  apply(id: string, accepts: boolean): Promise<FailedUpdate | { kind: 'switched'; held: number }> {
    return this.inTurn(async () => {
      const previewed = this.previews.get(id);
      if (!previewed) throw new TalariaError('conflict', say('updating:stale'));
      this.previews.delete(id);
      const { preview, packaged, entry, target, isUndo } = previewed;
      if (preview.byHand) throw new TalariaError('invalid', preview.byHand);
      const { server } = await this.parts.reread(packaged.server.id);
      if (server !== packaged.server || needsRestart(entry.config, server.entry.config))
        throw new TalariaError('conflict', say('updating:stale'));

      // Before the switch, so that no agent finds them held in between.
      if (accepts) await approve(server.listing, preview.changes);
      const { package: name, from, to } = preview;
      const word = wordOf(packaged).text;
      const { forms } = this.parts;
      await writeVersion(forms, packaged, target);
      const failure = await this.failureAtStart(server);
      if (failure) {
        await writeVersion(forms, packaged, from === null ? { version: null, word } : { version: from });
        await this.failureAtStart(server);
        return { kind: 'failed', package: name, from, to, failure };
      }
      await this.parts.records.setSwitch(
        switchKey(packaged),
        isUndo || to === null ? null : { from, to, word },
      );
      const waiting = server.listing.heldAmong(newAmong(preview.changes)).length;
      return { kind: 'switched', held: Math.max(waiting, server.held.length) };
    });
  }

  async pin(
    packaged: Packaged,
    asker: Asker,
  ): Promise<{ package: string; version: string; changed: boolean }> {
    const { name, version: pinned } = packaged.subject;
    if (pinned !== null) return { package: name, version: pinned, changed: false };
    const byHand = whyByHand(packaged);
    if (byHand) throw new TalariaError('invalid', byHand);
    const version = packaged.current ?? (await this.findRunning(packaged, asker));
    await writeVersion(this.parts.forms, packaged, { version });
    return { package: name, version, changed: true };
  }

  private async choose(
    packaged: Packaged,
    wanted: string | undefined,
    signal: AbortSignal,
  ): Promise<Release> {
    const { subject } = packaged;
    const releases = await this.parts.checks.releasesOf(packaged, signal);
    if (releases instanceof Releases) {
      const release = releases.find(wanted ?? '');
      if (release) return release;
      const values = { package: subject.name, version: wanted ?? 'latest' };
      throw new TalariaError('not-found', say('updating:noSuchRelease', values));
    }
    // An exact version may be on disk already.
    const version = wanted && atVersion(subject, wanted)?.version;
    if (version) return { version, publishedAt: null, isWithdrawn: false };
    throw new TalariaError('unavailable', releases);
  }

  /** A runner does not tell what it chose. It is taken to be the release that it would choose, if that lists the same. */
  private async findRunning(packaged: Packaged, asker: Asker): Promise<string> {
    const { server, subject } = packaged;
    const releases = await this.parts.checks.releasesOf(packaged, asker.signal);
    if (!(releases instanceof Releases)) throw new TalariaError('unavailable', releases);
    const before = await this.offeringNow(server, asker);
    // Some servers give the version of their SDK as their own, so this is only tried first.
    const reported = atVersion(subject, String(before?.serverInfo?.version))?.version;
    const candidates = [reported && releases.find(reported), releases.find(wordOf(packaged).wanted)];
    for (const version of new Set(candidates.flatMap((release) => (release ? release.version : [])))) {
      const { offering } = await this.trial(server, entryAt(packaged, { version }), asker);
      if (before && offering && listsAlike(server.listing, before, offering)) return version;
    }
    throw new TalariaError('failed', say('updating:unknownVersion', { server: server.name }));
  }

  /** An undo has no `release`. */
  private async tryOut(
    packaged: Packaged,
    target: TargetVersion,
    release: Release | null,
    asker: Asker,
  ): Promise<PreviewOutcome> {
    const { server, subject, current } = packaged;
    const { entry } = server;
    const move = { package: subject.name, from: current, to: target.version };
    const byHand = whyByHand(packaged);
    const next = entryAt(packaged, target);
    let trial = await this.trial(server, next, asker);
    const fresh = trial.offering ? null : withFreshIndex(next, trial.failure);
    if (fresh) trial = await this.trial(server, fresh, asker);
    if (!trial.offering) return { kind: 'failed', ...move, failure: trial.failure };

    const changes = changesBetween(server.listing, await this.offeringNow(server, asker), trial.offering);
    const preview: UpdatePreview = {
      kind: 'ready',
      id: randomUUID(),
      ...move,
      publishedAt: release?.publishedAt ?? null,
      isWithdrawn: release?.isWithdrawn ?? false,
      malware: trial.report.malware,
      changes,
      findings: newAmong(changes).flatMap((tool) =>
        scanTool(tool).map((finding) => ({ ...finding, tool: tool.name })),
      ),
      byHand,
    };
    this.previews.set(preview.id, { preview, packaged, entry, target, isUndo: release === null });
    for (const oldest of [...this.previews.keys()].slice(0, -MOST_PREVIEWS)) this.previews.delete(oldest);
    return preview;
  }

  /** What the server lists at its present version, or `null` if that does not start. */
  private async offeringNow(server: ServerDefinition, asker: Asker): Promise<Offering | null> {
    server.listing.restore();
    const known = server.listing.fitsEntry ? server.offeringFor(asker.session) : null;
    return known ?? (await this.trial(server, server.entry, { ...asker, onStep: () => undefined })).offering;
  }

  private async trial(server: ServerDefinition, entry: ServerEntry, asker: Asker): Promise<Trial> {
    const { onStep, signal, session } = asker;
    const trial = await runTrial(this.parts.services, server.id, entry, onStep, signal, session);
    signal.throwIfAborted();
    return trial;
  }

  /** A trial has none of the server's data, so the real start can still fail. */
  private async failureAtStart({ instances }: ServerDefinition): Promise<Failure | null> {
    const ends = await Promise.all(instances.map(({ supervisor }) => supervisor.until(attemptEnded)));
    const failure = ends.some(({ state }) => state === 'connected')
      ? null
      : ends.map(failureOf).find(Boolean);
    return failure ? scrubFailure(this.parts.services.scrubber, failure) : null;
  }
}
