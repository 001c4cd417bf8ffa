import type { Operation, Saved } from '#shared/edits';
import { ALL_SERVERS, serverFilter } from '../servers/server-filter';
import { offerUndo } from '../switches/undo';

export function announceAdded(operations: Operation[], saved: Saved): void {
  // An earlier filter would hide what was added.
  serverFilter.set(ALL_SERVERS);
  offerUndo(saved, {
    text: operations.length === 1 ? 'addServer:addedOne' : 'addServer:addedMany',
    values: { count: operations.length, name: operations[0]?.server ?? '' },
  });
}
