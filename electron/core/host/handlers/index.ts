import type { Handlers } from '#shared/contract/declare';
import type { desktopMethods } from '#shared/contract/desktop';
import type { Contract } from '#shared/contract/index';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Browser } from '#core/auth/auth';
import type { Host } from '../host';
import { agentHandlers } from './agents';
import { approvalHandlers } from './approvals';
import { authHandlers } from './auth';
import { connectHandlers } from './connect';
import { editingHandlers } from './editing';
import { fixHandlers } from './fixes';
import { historyHandlers } from './history';
import { hostHandlers, type HandOver } from './host';
import { inspectorHandlers } from './inspector';
import { installHandlers } from './install';
import { projectHandlers } from './projects';
import { registryHandlers } from './registry';
import { samplingHandlers } from './sampling';
import { sandboxHandlers } from './sandbox';
import { serverHandlers } from './servers';
import { updateHandlers } from './updates';

export type DesktopHandlers = Handlers<typeof desktopMethods>;

function needsDesktop(): never {
  throw new TalariaError('unavailable', say('errors:needsDesktop'));
}

function staysPut(): never {
  throw new TalariaError('conflict', say('errors:isDesktop'));
}

const WINDOWLESS: DesktopHandlers = {
  'desktop.show': needsDesktop,
  'desktop.drawn': needsDesktop,
  'desktop.watchRoutes': needsDesktop,
  'desktop.guardUnsaved': needsDesktop,
  'desktop.openLink': needsDesktop,
  'desktop.openConfig': needsDesktop,
  'desktop.copy': needsDesktop,
  'desktop.saveFile': needsDesktop,
  'desktop.chooseFile': needsDesktop,
  'desktop.chooseFolder': needsDesktop,
};

/** What the app or the command that runs the host gives to its handlers. */
export interface ProcessParts {
  desktop?: DesktopHandlers;
  browser?: Browser;
  /** Given by a host that makes way for the desktop app, or for its own newer version. */
  handOver?: HandOver;
}

export function createHandlers(
  host: Host,
  { desktop = WINDOWLESS, handOver = staysPut }: ProcessParts,
): Handlers<Contract> {
  return {
    ...hostHandlers(host, handOver),
    ...serverHandlers(host),
    ...inspectorHandlers(host),
    ...updateHandlers(host),
    ...editingHandlers(host),
    ...installHandlers(host),
    ...projectHandlers(host),
    ...registryHandlers(host),
    ...agentHandlers(host),
    ...connectHandlers(host),
    ...approvalHandlers(host),
    ...authHandlers(host),
    ...samplingHandlers(host),
    ...fixHandlers(host),
    ...sandboxHandlers(host),
    ...historyHandlers(host, desktop),
    ...desktop,
  };
}
