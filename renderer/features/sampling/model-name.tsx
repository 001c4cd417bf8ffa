import { useState, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Text } from '../../ui/layout';
import { ModelDialog } from './model-dialog';

/** The model in use and where it runs, for a page's header. */
export function ModelName(): ReactNode {
  const view = useSlice('model');
  if (view.source === 'none') return null;
  return <Text truncate>{`${view.model} · ${new URL(view.baseUrl).host}`}</Text>;
}

export function ChooseModelButton({ small }: { small?: boolean }): ReactNode {
  const t = useT();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button small={small} variant={small ? 'default' : 'primary'} onClick={() => setOpen(true)}>
        {t('model:choose')}
      </Button>
      {isOpen && <ModelDialog onClose={() => setOpen(false)} />}
    </>
  );
}
