import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CatalogTool } from '#shared/catalog';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';

/** What sets a tool apart in a list. */
export function ToolMarks({
  tool: { findings, withheld },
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
      {withheld === 'held' ? (
        <Badge tone="warning">{t('tools:withheld.held')}</Badge>
      ) : (
        withheld && !besideSwitch && <Badge>{t('tools:withheld.badge')}</Badge>
      )}
    </>
  );
}
