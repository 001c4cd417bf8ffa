import type { ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { Button } from '../../ui/button';
import { Text } from '../../ui/layout';

/** The model in use and where it runs, for a page's header. */
export function ModelName(): ReactNode {
  const view = useSlice('model');
  if (view.source === 'none') return null;
  return <Text truncate>{`${view.model} · ${new URL(view.baseUrl).host}`}</Text>;
}

export function ChooseModelButton({ small }: { small?: boolean }): ReactNode {
  const t = useT();
  return (
    <Button
      small={small}
      variant={small ? 'default' : 'primary'}
      onClick={() => navigate({ page: 'settings' })}
    >
      {t('model:choose')}
    </Button>
  );
}
