import { isObject, type JsonObject } from '#shared/json';
import type { PhraseId } from '#shared/message';

/** Turns the fields of one version into those of the next. Once released, an upgrade never changes. */
export type Upgrade = (fields: JsonObject) => JsonObject;

export interface StoredFormat {
  /** What the user has lost when a damaged file is set aside. */
  loss: PhraseId;
  /** Oldest first: the first leads from version 1 to version 2. Adding one raises the version. */
  upgrades?: Upgrade[];
}

export const versionOf = ({ upgrades = [] }: StoredFormat): number => upgrades.length + 1;

/** Each JSON file at the top of the home. Its owner brings the schema of the newest version. */
export const HOME_FILES = {
  'agent-calls.json': { loss: 'storage:loss.agentCalls' },
  'agents.json': {
    loss: 'storage:loss.agents',
    // Version 2 has rights by tool and by project, which release 1 would ignore. Their defaults limit nothing.
    upgrades: [(fields) => fields],
  },
  'allowed-advisories.json': { loss: 'storage:loss.advisories' },
  'approved-commands.json': { loss: 'storage:loss.commands' },
  'connections.json': { loss: 'storage:loss.connections' },
  'desktop-session.json': { loss: 'storage:loss.desktopSession' },
  'model.json': { loss: 'storage:loss.model' },
  'packages.json': { loss: 'storage:loss.packages' },
  'projects.json': { loss: 'storage:loss.projects' },
  'sampling.json': { loss: 'storage:loss.sampling' },
  'secrets.json': { loss: 'storage:loss.secrets' },
  'settings.json': { loss: 'storage:loss.settings' },
  'sign-ins.json': { loss: 'storage:loss.signIns' },
  'toolsets.json': { loss: 'storage:loss.toolsets' },
  'updates.json': { loss: 'storage:loss.updates' },
  'window.json': { loss: 'storage:loss.window' },
} satisfies Record<string, StoredFormat>;

/** One file for each server, under `catalogs/`. */
export const CATALOG_FILE: StoredFormat = {
  loss: 'storage:loss.catalog',
  upgrades: [
    // Version 2 knows that instances may list differently, and is not written for a command that is held.
    ({ pins, ...fields }) => ({
      ...fields,
      pins: isObject(pins) && { ...pins, otherVersions: { approved: [], allowed: [] } },
      variants: [],
      predatesHolds: true,
      hasUnseenInstructions: true,
    }),
  ],
};

/** One file for each config, under `backups/`. */
export const BACKUP_INDEX: StoredFormat = { loss: 'storage:loss.backups' };

/** One file for each installed version, under `packages/`. */
export const PACKAGE_COPY: StoredFormat = { loss: 'storage:loss.packageCopy' };
