import {
  Box,
  KeyRound,
  Plug,
  Radio,
  RefreshCw,
  ShieldAlert,
  Sparkles,
  Terminal,
  Wrench,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActivityEvent, ActivityKind } from '#shared/activity';
import { say } from '#shared/message';
import { hostAndPort } from '#shared/sandbox-view';
import { tellingLine, type Cause } from '#shared/failure';
import { parseServerId } from '#shared/server-id';
import { useT, type Translate } from '../../stores/language';
import { Indicator } from '../../ui/badge';
import { TONE_ICONS, type Tone } from '../../ui/tone';

const KIND_ICONS: Record<ActivityKind, LucideIcon> = {
  call: Wrench,
  state: Plug,
  breaker: Zap,
  refresh: RefreshCw,
  auth: KeyRound,
  sampling: Sparkles,
  finding: ShieldAlert,
  sandbox: Box,
  stderr: Terminal,
  protocol: Radio,
};

/** Their summary says only that it happened. Any other cause's evidence, such as a PATH, merely backs its summary. */
const TOLD_BY_OUTPUT: Cause[] = [
  'exited',
  'killed',
  'timeout',
  'unresponsive',
  'http-error',
  'unauthorized',
  'forbidden',
];

const LEVEL_TONES: Record<ActivityEvent['level'], Tone> = {
  info: 'neutral',
  warning: 'warning',
  error: 'danger',
};

/** An event's kind. Trouble changes its shape as well as its colour. */
export function EventMark({ event: { kind, level } }: { event: ActivityEvent }): ReactNode {
  const t = useT();
  const tone = LEVEL_TONES[level];
  return (
    <Indicator tone={tone} icon={level === 'info' ? KIND_ICONS[kind] : TONE_ICONS[tone]}>
      {t(`activity:kind.${kind}`)}
    </Indicator>
  );
}

function partsOf(event: ActivityEvent, t: Translate): (string | false | null)[] {
  switch (event.kind) {
    case 'call':
      return [event.tool, event.outcome !== 'ok' && t(`activity:outcome.${event.outcome}`)];
    case 'state':
      return [t(`servers:state.${event.state}`), event.failure && t(event.failure.summary)];
    case 'auth':
      return [t(`activity:auth.${event.event}`), event.failure && t(event.failure.summary)];
    case 'sampling':
      return [
        event.model,
        event.tokens > 0 && t('activity:tokens', { count: event.tokens }),
        event.outcome !== 'ok' && t(`activity:outcome.${event.outcome}`),
      ];
    case 'breaker':
      return [t(`server:breaker.is.${event.state}`)];
    case 'refresh':
      if (event.versions) return [t('refresh:versions', event.versions)];
      return (['changed', 'added', 'removed'] as const).map(
        (change) =>
          event[change].length > 0 && t(`refresh:count.${change}`, { number: event[change].length }),
      );
    case 'finding':
      return [event.tool, t(event.finding.rule)];
    case 'sandbox':
      return [t(say('sandbox:blocked', { host: hostAndPort(event) }))];
    case 'stderr':
    case 'protocol':
      return [event.text];
  }
}

/** Talaria's own words are in the user's language. Anybody else's are as they came. */
export function errorOf(event: ActivityEvent, t: Translate): string | null {
  if (event.kind === 'sampling' && event.problem) return t(event.problem);
  return 'error' in event ? event.error : null;
}

/** The line that explains a failure: from the server's last output, or from the error's text. */
export function reasonOfEvent(event: ActivityEvent, t: Translate): string | undefined {
  if ('failure' in event)
    return event.failure && TOLD_BY_OUTPUT.includes(event.failure.cause)
      ? tellingLine(event.failure.evidence)
      : undefined;
  const lines = errorOf(event, t)?.trim().split('\n');
  if (!lines) return undefined;
  // A message leads with its point, but a traceback buries it.
  return lines.some((line) => /^\s+(at |File ")/.test(line)) ? tellingLine(lines) : lines.join(' ');
}

/** The project in which it happened, or whose own server it happened to. */
export const projectOfEvent = (event: ActivityEvent): string | null =>
  ('project' in event ? event.project : null) ?? parseServerId(event.server).project;

export const summaryOf = (event: ActivityEvent, t: Translate): string =>
  partsOf(event, t).filter(Boolean).join(' · ');
