import { moveServers } from './move';
import { planMoveBack } from './move-back';
import { MoveDraft } from './move-draft';
import { pointEntry } from './own-entries';
import type { Connector } from './parts';
import { repairMoves } from './repair';

/** For an app with a config of its own, which knows nothing of Talaria's. */
export const usualConnector: Connector = {
  hasMainEntry: true,
  usesConfig: ({ origin }) => origin !== 'samples',
  missingRoutes: () => [],
  pointEntry,
  async planMove(document, record, { move, share }, parts) {
    const draft = new MoveDraft(record, share, [...document.entries.keys()], parts);
    await repairMoves(document, draft);
    if (move) await moveServers(document, draft);
    return draft.finish();
  },
  planMoveBack,
};
