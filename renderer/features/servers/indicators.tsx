import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleX,
  KeyRound,
  RefreshCw,
  ShieldBan,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { BreakerView, ServerState } from '#shared/server';
import { useT, type Translate } from '../../stores/language';
import { Indicator } from '../../ui/badge';
import { Text } from '../../ui/layout';
import type { Tone } from '../../ui/tone';

export const STATE_LOOKS: Record<ServerState, { tone: Tone; icon: LucideIcon | 'busy' }> = {
  disabled: { tone: 'neutral', icon: CircleMinus },
  idle: { tone: 'neutral', icon: CircleDashed },
  connecting: { tone: 'accent', icon: 'busy' },
  connected: { tone: 'success', icon: CircleCheck },
  reconnecting: { tone: 'warning', icon: RefreshCw },
  'needs-auth': { tone: 'warning', icon: KeyRound },
  blocked: { tone: 'danger', icon: ShieldBan },
  failed: { tone: 'danger', icon: CircleX },
};

export const BREAKER_TONES: Record<BreakerView['state'], Tone> = {
  closed: 'success',
  open: 'danger',
  'half-open': 'warning',
};

export const hasNews = ({ state, failures }: BreakerView): boolean => state !== 'closed' || failures > 0;

/** Nothing while all is well: "Closed" beside "Connected" reads as a contradiction. */
export function BreakerMark(breaker: BreakerView): ReactNode {
  const t = useT();
  const { state, failures } = breaker;
  if (!hasNews(breaker)) return null;
  return (
    <Text small tone={state === 'open' ? 'danger' : 'warning'}>
      {state === 'closed'
        ? t('servers:breaker.failures', { count: failures })
        : t(`server:breaker.is.${state}`)}
    </Text>
  );
}

export const stateInWords = (t: Translate, state: ServerState, isInstalling?: boolean): string =>
  isInstalling && state === 'connecting' ? t('servers:installing') : t(`servers:state.${state}`);

export function StateIndicator({
  state,
  isInstalling,
}: {
  state: ServerState;
  isInstalling?: boolean;
}): ReactNode {
  const t = useT();
  return <Indicator {...STATE_LOOKS[state]}>{stateInWords(t, state, isInstalling)}</Indicator>;
}
