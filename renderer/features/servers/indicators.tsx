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
import { useT } from '../../stores/language';
import { Badge, Indicator } from '../../ui/badge';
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

export function BreakerMark({ state, failures, threshold }: BreakerView): ReactNode {
  const t = useT();
  if (state !== 'closed') return <Badge tone={BREAKER_TONES[state]}>{t(`servers:breaker.${state}`)}</Badge>;
  if (failures > 0)
    return <Badge tone="warning">{t('servers:breaker.failures', { failures, threshold })}</Badge>;
  return <Text tone="neutral">{t('servers:breaker.closed')}</Text>;
}

export function StateIndicator({ state }: { state: ServerState }): ReactNode {
  const t = useT();
  return <Indicator {...STATE_LOOKS[state]}>{t(`servers:state.${state}`)}</Indicator>;
}
