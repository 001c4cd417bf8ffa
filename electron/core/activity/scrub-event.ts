import type { ActivityDetail } from '#shared/activity';
import type { ToolDefinition } from '#shared/catalog';
import type { Failure } from '#shared/failure';
import { mapValues } from '#shared/message';
import { Payload } from '../json/payload';
import { scrubPayload, type Scrubber } from '../secrets/scrubber';

export function scrubFailure(scrubber: Scrubber, { cause, summary, nextStep, evidence }: Failure): Failure {
  const scrub = (text: string): string => scrubber.scrub(text);
  return {
    cause,
    summary: mapValues(summary, scrub),
    nextStep: mapValues(nextStep, scrub),
    evidence: evidence.map(scrub),
  };
}

export function scrubDetail(scrubber: Scrubber, detail: ActivityDetail): ActivityDetail {
  const scrubTool = (tool: ToolDefinition): ToolDefinition => ({
    ...tool,
    ...scrubPayload(scrubber, Payload.of(tool)).value,
  });
  switch (detail.kind) {
    case 'call':
      if (detail.error === null) return detail;
      // The name of a tool that was never reached is whatever its caller typed.
      return { ...detail, tool: scrubber.scrub(detail.tool), error: scrubber.scrub(detail.error) };
    case 'sampling':
      return { ...detail, error: detail.error && scrubber.scrub(detail.error) };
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
    case 'finding':
      return { ...detail, finding: { ...detail.finding, match: scrubber.scrub(detail.finding.match) } };
    case 'stderr':
    case 'protocol':
      return { ...detail, text: scrubber.scrub(detail.text) };
    case 'breaker':
      return detail;
  }
}
