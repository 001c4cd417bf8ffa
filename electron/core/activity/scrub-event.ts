import type { ActivityDetail } from '#shared/activity';
import type { ToolDefinition } from '#shared/catalog';
import type { Failure } from '#shared/failure';
import type { HistoryEvent } from '#shared/history';
import { mapValues } from '#shared/message';
import { Payload } from '#core/base/payload';
import { scrubPayload, type Scrubber } from '#core/secrets/scrubber';

const LONGEST_NAME = 256;
const LONGEST_ERROR = 4000;

export function scrubFailure(
  scrubber: Scrubber,
  { cause, summary, nextStep, evidence, remedies, hostRules }: Failure,
): Failure {
  const scrub = (text: string): string => scrubber.scrub(text);
  return {
    cause,
    summary: mapValues(summary, scrub),
    nextStep: mapValues(nextStep, scrub),
    evidence: evidence.map(scrub),
    // With a secret hidden, the value would no longer mend anything.
    ...(remedies && { remedies: remedies.filter(({ value }) => scrub(String(value)) === String(value)) }),
    ...(hostRules && { hostRules: hostRules.filter((rule) => scrub(rule) === rule) }),
  };
}

export function scrubDetail(scrubber: Scrubber, detail: ActivityDetail): ActivityDetail {
  // A real name such as `sk-lookup` may have the shape of a credential, so only known secrets leave it.
  const nameOf = (name: string): string => scrubber.scrubKnown(name).slice(0, LONGEST_NAME);
  const scrubTool = (tool: ToolDefinition): ToolDefinition => ({
    ...tool,
    ...scrubPayload(scrubber, Payload.of(tool)).value,
  });
  switch (detail.kind) {
    case 'call':
      return {
        ...detail,
        // The name of a tool that was never reached is whatever its caller typed.
        tool: nameOf(detail.outcome === 'ok' ? detail.tool : scrubber.scrub(detail.tool)),
        agent: nameOf(detail.agent),
        error: detail.error && scrubber.scrub(detail.error).slice(0, LONGEST_ERROR),
      };
    case 'sampling':
      return {
        ...detail,
        model: detail.model && nameOf(detail.model),
        error: detail.error && scrubber.scrub(detail.error),
        ...(detail.problem && { problem: mapValues(detail.problem, (text) => scrubber.scrub(text)) }),
      };
    case 'state':
    case 'auth':
      return { ...detail, failure: detail.failure && scrubFailure(scrubber, detail.failure) };
    case 'refresh':
      return {
        ...detail,
        added: detail.added.map(scrubTool),
        removed: detail.removed.map(scrubTool),
        changed: detail.changed.map(({ before, after }) => ({
          before: scrubTool(before),
          after: scrubTool(after),
        })),
      };
    case 'finding': {
      const { rule, where, match } = detail.finding;
      const finding = { rule, where: scrubber.scrub(where), match: scrubber.scrub(match) };
      return { ...detail, tool: nameOf(detail.tool), finding };
    }
    case 'sandbox':
      return { ...detail, host: nameOf(detail.host) };
    case 'stderr':
    case 'protocol':
      return { ...detail, text: scrubber.scrub(detail.text) };
    case 'breaker':
      return detail;
  }
}

/** A stored event, without the secrets that Talaria has learnt of since. */
export function scrubAgain(scrubber: Scrubber, event: HistoryEvent): HistoryEvent {
  if (!scrubber.knowsSecrets) return event;
  const scrubJson = (text: string): string =>
    scrubber.scrubKnown(text) === text ? text : scrubPayload(scrubber, Payload.parse(text)).text;
  const { payloads } = event;
  return Object.assign(
    { ...event },
    scrubDetail(scrubber, event),
    payloads && {
      payloads: { arguments: scrubJson(payloads.arguments), result: scrubJson(payloads.result) },
    },
  );
}
