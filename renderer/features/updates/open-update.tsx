import { onDemand } from '../../ui/on-demand';
import { openDialog } from '../../ui/window-dialog';

const UpdateDialog = onDemand(() => import('./update-dialog'));

export function openUpdate(server: string, { undo } = { undo: false }): void {
  const onUndo = (): void => openUpdate(server, { undo: true });
  openDialog(({ onClose }) => <UpdateDialog server={server} undo={undo} onUndo={onUndo} onClose={onClose} />);
}
