import type { Offering } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import type { Failure } from '#shared/failure';
import { say } from '#shared/message';
import type { AttemptStep, TestReport } from '#shared/server';
import { scrubFailure } from '#core/activity/scrub-event';
import { abortsWith } from '#core/base/signal';
import type { CallerSession } from '#core/calls/call';
import type { ServerEntry } from '#core/config/loaded-config';
import { METHOD_NOT_FOUND } from '#core/questions/question';
import { NetworkGate } from '#core/sandbox/network-gate';
import { attempt } from './attempt';
import { failureIn } from '#core/connections/failures';
import type { ServerServices } from './instance';
import { placeEntry, type Place } from './placement';
import { Roots } from './roots';

export type Trial = { report: TestReport } & ({ offering: Offering } | { offering: null; failure: Failure });

export const tryConnection = async (...given: Parameters<typeof runTrial>): Promise<TestReport> =>
  (await runTrial(...given)).report;

/** Connects once, notes how long each step took, and hangs up. */
export async function runTrial(
  services: ServerServices,
  name: string,
  entry: ServerEntry,
  onStep: (step: AttemptStep) => void,
  signal: AbortSignal,
  session: CallerSession | null = null,
): Promise<Trial> {
  if (entry.needsProject && session?.project === null)
    throw new TalariaError('invalid', say('calls:needsProject', { server: name }));
  const { clock, scrubber } = services;
  const { scope } = entry.config;
  const caller = scope === 'machine' ? null : session;
  const place: Place = { project: caller?.project ?? null, session: scope === 'session' ? caller : null };
  const { secrets, ...placed } = placeEntry(entry, place, caller?.env ?? {}, services.isTrusted);
  const roots = new Roots(clock, place);
  if (secrets.length > 0) scrubber.setSecrets(`trial of ${name}`, secrets);
  const report: TestReport = { steps: [], connection: null, malware: null, tools: [], failure: null };
  const finished = abortsWith(signal);
  let current: { step: AttemptStep; startedAt: number } | undefined;

  const endStep = (ok: boolean): void => {
    if (current)
      report.steps.push({ step: current.step, ms: Math.round(clock.elapsed() - current.startedAt), ok });
  };

  try {
    const { connection, offering } = await attempt(services, {
      ...placed,
      server: name,
      isTrial: true,
      gate: new NetworkGate(services, { config: () => entry.config, project: place.project, log: null }),
      capabilities: {
        ...services.answerer.capabilities(entry.config, null),
        ...(roots.areTalarias && { roots: {} }),
      },
      credentials: services.credentials(name, entry.config),
      learned: {},
      listener: {
        onNotification: () => undefined,
        onRequest: (method, params, withdrawn) =>
          (method === 'roots/list' ? roots.answer(null, params, withdrawn) : undefined) ??
          Promise.resolve(METHOD_NOT_FOUND),
      },
      onStep(step) {
        if (step === current?.step) return;
        endStep(true);
        // A server that died of the probe is started again, and only that start counts.
        const repeated = report.steps.findIndex((earlier) => earlier.step === step);
        if (repeated !== -1) report.steps.length = repeated;
        current = { step, startedAt: clock.elapsed() };
        onStep(step);
      },
      onVerdict: (verdict) => (report.malware = verdict),
      onLog: () => undefined,
      tap: services.traffic.tapping(name, { instance: null, ...place }),
      signal: finished.signal,
    });
    endStep(true);
    report.connection = connection.view;
    report.tools = offering.tools.map(({ name, description = '' }) => ({
      name,
      description: scrubber.scrub(description),
    }));
    finished.abort();
    await connection.released;
    return { report, offering };
  } catch (error) {
    finished.abort();
    endStep(false);
    report.failure = scrubFailure(scrubber, failureIn(error));
    return { report, offering: null, failure: report.failure };
  }
}
