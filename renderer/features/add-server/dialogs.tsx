import { Compass, Import, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { Button } from '../../ui/button';
import { openDialog } from '../../ui/window-dialog';
import { ImportDialog } from '../import/import-dialog';
import { AddServerDialog } from './add-server-dialog';
import { AfterSamples } from './after-samples';

// They belong to the window, because the first server replaces the page that opened them.
export const openAddServer = (): void =>
  openDialog((props) => (
    <AfterSamples {...props}>
      <AddServerDialog {...props} />
    </AfterSamples>
  ));
export const openImport = (): void =>
  openDialog((props) => (
    <AfterSamples {...props}>
      <ImportDialog {...props} />
    </AfterSamples>
  ));

export function AddButtons(): ReactNode {
  const t = useT();
  return (
    <>
      <Button icon={Import} onClick={openImport}>
        {t('addServer:import.open')}
      </Button>
      <Button icon={Compass} onClick={() => navigate({ page: 'discover' })}>
        {t('discover:title')}
      </Button>
      <Button variant="primary" icon={Plus} onClick={openAddServer}>
        {t('addServer:open')}
      </Button>
    </>
  );
}
