import type { Operation, Saved } from '#shared/edits';
import { offerUndo } from '../switches/undo';

export function announceAdded(operations: Operation[], saved: Saved): void {
  offerUndo(saved, {
    text: operations.length === 1 ? 'addServer:addedOne' : 'addServer:addedMany',
    values: { count: operations.length, name: operations[0]?.server ?? '' },
  });
}
