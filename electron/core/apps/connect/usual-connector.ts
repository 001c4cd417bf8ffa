import { NO_MOVE, type Connector } from './connector';
import { planMove, planMoveBack } from './move';
import { pointEntry } from './own-entries';

/** For an app with a config of its own, which knows nothing of Talaria's. */
export const usualConnector: Connector = {
  hasMainEntry: true,
  usesConfig: ({ origin }) => origin !== 'samples',
  missingRoutes: () => [],
  pointEntry,
  planMove: async (document, record, { move }, parts) => (move ? planMove(document, record, parts) : NO_MOVE),
  planMoveBack,
};
