import type { ReactNode } from 'react';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { Button } from '../../ui/button';

/** Leads to Discover. `onLeave` closes the dialog that it stands in. */
export function DiscoverButton({ onLeave }: { onLeave?: () => void }): ReactNode {
  const t = useT();
  const open = (): void => {
    onLeave?.();
    navigate({ page: 'discover' });
  };
  return <Button onClick={open}>{t('discover:open')}</Button>;
}
