import type { Connector } from '#core/apps/connect/parts';
import { planMoveBack } from '#core/apps/connect/move-back';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { followSwitches, newToHermes, pointHermesEntry } from './entries';
import { planHermesMove } from './move';
import { planHermesMoveBack } from './move-back';

/** Hermes and Talaria read the same file, so connecting Hermes is always a move, and changes the config in use. */
export const hermesConnector: Connector = {
  hasMainEntry: false,
  usesConfig: ({ takenFrom }) => takenFrom !== undefined,
  missingRoutes: (hermes, wired, parts) => newToHermes(parts.config.current, hermes, wired, parts),
  pointEntry: pointHermesEntry,
  followSwitches,
  planMove(hermes, record, { share: [shared] }, parts) {
    if (shared)
      throw new TalariaError(
        'invalid',
        say('connect:cannotShare', { ...shared, reason: say('connect:stays.oneScope') }),
      );
    return planHermesMove(hermes, record, parts);
  },
  planMoveBack: (hermes, record, request, parts) =>
    record.takenOver && request.isComplete
      ? planHermesMoveBack(hermes, record.takenOver, request.needed, parts)
      : planMoveBack(hermes, record, request, parts),
};
