import type { ComponentType, ReactNode } from 'react';
import { create } from 'zustand';

type Closable = ComponentType<{ onClose: () => void }>;

const useOpenDialog = create<{ Open: Closable | null }>(() => ({ Open: null }));
const close = (): void => useOpenDialog.setState({ Open: null });

/** Opens a dialog that belongs to the window and not to a page. One that is open stays, with what was typed. */
export function openDialog(Dialog: Closable): void {
  useOpenDialog.setState(({ Open }) => ({ Open: Open ?? Dialog }));
}

export function WindowDialog(): ReactNode {
  const { Open } = useOpenDialog();
  return Open && <Open onClose={close} />;
}
