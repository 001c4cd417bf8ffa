import { onDemand } from '../../ui/on-demand';
import { openDialog } from '../../ui/window-dialog';

const InstallDialog = onDemand(() => import('./install-dialog'));

/** Opens the form for a server of the MCP registry. */
export function openInstall(name: string): void {
  openDialog(({ onClose }) => <InstallDialog name={name} onClose={onClose} />);
}
