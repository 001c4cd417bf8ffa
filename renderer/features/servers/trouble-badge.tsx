import type { ReactNode } from 'react';
import { healthOf, inTrouble } from '#shared/health';
import { useServers } from '../../stores/host';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';

export function TroubleBadge(): ReactNode {
  const t = useT();
  const troubled = useServers().filter(inTrouble);
  if (troubled.length === 0) return null;
  return (
    <span role="img" aria-label={t('servers:summary.trouble', { count: troubled.length })}>
      <Badge tone={troubled.some((server) => healthOf(server) === 'down') ? 'danger' : 'warning'}>
        {troubled.length}
      </Badge>
    </span>
  );
}
