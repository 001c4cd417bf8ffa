import { Import, Plus } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import { create } from 'zustand';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';

const DIALOGS = {
  add: lazy(() => import('./add-server-dialog')),
  import: lazy(() => import('../import/import-dialog')),
};

// They belong to the window and not to a page, because the first server replaces the page that opened them.
const useOpenDialog = create<{ name: keyof typeof DIALOGS | null }>(() => ({ name: null }));

export const openAddServer = (): void => useOpenDialog.setState({ name: 'add' });
export const openImport = (): void => useOpenDialog.setState({ name: 'import' });
const close = (): void => useOpenDialog.setState({ name: null });

export function AddDialogs(): ReactNode {
  const { name } = useOpenDialog();
  if (name === null) return null;
  const Open = DIALOGS[name];
  return (
    <Suspense>
      <Open onClose={close} />
    </Suspense>
  );
}

export function AddButtons(): ReactNode {
  const t = useT();
  return (
    <>
      <Button icon={Import} onClick={openImport}>
        {t('addServer:import.open')}
      </Button>
      <Button variant="primary" icon={Plus} onClick={openAddServer}>
        {t('addServer:open')}
      </Button>
    </>
  );
}
