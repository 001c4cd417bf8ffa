import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { IconButton } from '../../ui/button';

/** Stands before the title of a page that lies under Servers. */
export function BackToServers(): ReactNode {
  const t = useT();
  return (
    <IconButton
      icon={ChevronLeft}
      label={t('server:back')}
      style={{ marginLeft: -8 }}
      onClick={() => navigate({ page: 'servers' })}
    />
  );
}
