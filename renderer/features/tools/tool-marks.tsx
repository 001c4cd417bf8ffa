import { AppWindow, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CatalogTool } from '#shared/catalog';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';

/** What sets a tool apart in a list. */
export function ToolMarks({
  tool: { findings, withheld, hasApp },
  besideSwitch,
}: {
  tool: CatalogTool;
  besideSwitch?: boolean;
}): ReactNode {
  const t = useT();
  return (
    <>
      {findings.length > 0 && (
        <span role="img" aria-label={t('tools:findings', { count: findings.length })}>
          <Badge tone="warning" icon={ShieldAlert}>
            {findings.length}
          </Badge>
        </span>
      )}
      {(hasApp || withheld === 'app-only') && (
        <Badge icon={AppWindow}>{t(withheld === 'app-only' ? 'tools:app.only' : 'tools:app.badge')}</Badge>
      )}
      {withheld === 'held' ? (
        <Badge tone="warning">{t('tools:withheld.held')}</Badge>
      ) : (
        withheld && withheld !== 'app-only' && !besideSwitch && <Badge>{t('tools:withheld.badge')}</Badge>
      )}
    </>
  );
}
