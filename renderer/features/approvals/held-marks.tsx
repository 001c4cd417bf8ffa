import { Hand } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { useServers } from '../../stores/host';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';

/** How many tools wait for approval, for the sidebar. */
export function HeldBadge(): ReactNode {
  const held = useServers().reduce((sum, { tools }) => sum + tools.held, 0);
  return held > 0 && <Badge tone="warning">{held}</Badge>;
}

export function HeldCallout({ server: { tools } }: { server: ServerView }): ReactNode {
  const t = useT();
  const review = (
    <Button small onClick={() => navigate({ page: 'refresh' })}>
      {t('approvals:held.review')}
    </Button>
  );
  return (
    <Callout
      tone="warning"
      icon={Hand}
      title={t('approvals:held.count', { count: tools.held })}
      actions={review}
    />
  );
}
