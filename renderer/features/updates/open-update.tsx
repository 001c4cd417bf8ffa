import { onDemand } from '../../ui/on-demand';
import { openDialog } from '../../ui/window-dialog';

const UpdateDialog = onDemand(() => import('./update-dialog'));

export function openUpdate(server: string, { undo } = { undo: false }): void {
  openDialog(({ onClose }) => <UpdateDialog server={server} undo={undo} onClose={onClose} />);
}
