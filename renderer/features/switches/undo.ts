import type { Saved } from '#shared/edits';
import { client } from '../../stores/client';
import { toast, toastError, type Toast } from '../../stores/toasts';

/** Undoes the change `id`, or else the latest, in the config or in a project's file. Never rejects. */
export function undoChange(id?: number, afterwards?: () => void, project?: string): Promise<void> {
  return client.call('config.undo', { id, project }).then(() => {
    toast({ text: 'switches:undone' });
    afterwards?.();
  }, toastError);
}

/** Says what was written to the config, and offers to take it back. */
export function offerUndo(
  { id, project }: Saved,
  done: Pick<Toast, 'text' | 'values'>,
  afterUndo?: () => void,
): void {
  if (id === null) toast({ text: 'switches:unchanged' });
  else
    toast({ ...done, action: { label: 'common:undo', run: () => void undoChange(id, afterUndo, project) } });
}

/** `offerUndo` for a write that is under way. A failure becomes a toast, and answers `false`. */
export async function withUndo(
  write: Promise<Saved>,
  done: Pick<Toast, 'text' | 'values'>,
): Promise<boolean> {
  try {
    offerUndo(await write, done);
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}
