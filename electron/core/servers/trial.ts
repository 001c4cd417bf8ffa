import type { AttemptStep, TestReport } from '#shared/server';
import { scrubFailure } from '#core/activity/scrub-event';
import type { ServerEntry } from '#core/config/loaded-config';
import { METHOD_NOT_FOUND } from '#core/questions/question';
import type { Scrubber } from '#core/secrets/scrubber';
import { attempt, toFailure } from './attempt';
import type { LinkServices } from './link';

/** Connects once, notes how long each step took, and hangs up. */
export async function tryConnection(
  services: LinkServices & { scrubber: Scrubber },
  name: string,
  entry: ServerEntry,
  onStep: (step: AttemptStep) => void,
  signal: AbortSignal,
): Promise<TestReport> {
  const { clock, scrubber } = services;
  const report: TestReport = { steps: [], connection: null, malware: null, tools: [], failure: null };
  const finished = new AbortController();
  let current: { step: AttemptStep; startedAt: number } | undefined;

  const endStep = (ok: boolean): void => {
    if (current)
      report.steps.push({ step: current.step, ms: Math.round(clock.elapsed() - current.startedAt), ok });
  };

  try {
    const { connection, offering } = await attempt(services, {
      entry,
      capabilities: services.answerer.capabilities(entry.config, null),
      credentials: services.credentials(name, entry.config),
      learned: {},
      listener: { onNotification: () => undefined, onRequest: () => Promise.resolve(METHOD_NOT_FOUND) },
      onStep(step) {
        if (step === current?.step) return;
        endStep(true);
        current = { step, startedAt: clock.elapsed() };
        onStep(step);
      },
      onVerdict: (verdict) => (report.malware = verdict),
      onLog: () => undefined,
      signal: AbortSignal.any([signal, finished.signal]),
    });
    endStep(true);
    report.connection = connection.view;
    report.tools = offering.tools.map(({ name, description = '' }) => ({
      name,
      description: scrubber.scrub(description),
    }));
    finished.abort();
    await connection.released;
  } catch (error) {
    endStep(false);
    report.failure = scrubFailure(scrubber, toFailure(error));
  }
  return report;
}
