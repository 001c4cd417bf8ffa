import { readdirSync, unwatchFile, watchFile } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TalariaError } from '#shared/errors';
import { say, type Message, type PhraseId } from '#shared/message';
import { Emitter } from '#core/base/emitter';
import { readVersioned, SET_ASIDE } from './stored-file';

const POLL_MS = 3000;

/** Each JSON file at the top of the home: the newest version that this release reads, and what goes with it. */
export const HOME_FILES = new Map<string, { version: number; loss: PhraseId }>([
  ['agent-calls.json', { version: 1, loss: 'storage:loss.agentCalls' }],
  ['agents.json', { version: 1, loss: 'storage:loss.agents' }],
  ['allowed-advisories.json', { version: 1, loss: 'storage:loss.advisories' }],
  ['connections.json', { version: 1, loss: 'storage:loss.connections' }],
  ['desktop-session.json', { version: 1, loss: 'storage:loss.desktopSession' }],
  ['model.json', { version: 1, loss: 'storage:loss.model' }],
  ['sampling.json', { version: 1, loss: 'storage:loss.sampling' }],
  ['secrets.json', { version: 1, loss: 'storage:loss.secrets' }],
  ['settings.json', { version: 1, loss: 'storage:loss.settings' }],
  ['sign-ins.json', { version: 1, loss: 'storage:loss.signIns' }],
  ['window.json', { version: 1, loss: 'storage:loss.window' }],
]);

interface Folder {
  path: string;
  lossOf: (file: string) => PhraseId | undefined;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function foldersOf(home: string): Folder[] {
  const backups = join(home, 'backups');
  return [
    { path: home, lossOf: (file) => HOME_FILES.get(file)?.loss },
    { path: join(home, 'catalogs'), lossOf: () => 'storage:loss.catalog' },
    ...namesIn(backups).map((name): Folder => ({
      path: join(backups, name),
      lossOf: () => 'storage:loss.backups',
    })),
  ];
}

function setAsideIn({ path, lossOf }: Folder): Message[] {
  return namesIn(path).flatMap((name) => {
    const [, file] = SET_ASIDE.exec(name) ?? [];
    const loss = file && lossOf(file);
    return loss ? [say('storage:setAside', { file, loss: say(loss), path: join(path, name) })] : [];
  });
}

function refusedIn(home: string): Message[] {
  return [...HOME_FILES].flatMap(([file, { version }]) => {
    try {
      readVersioned(join(home, file), version);
      return [];
    } catch (error) {
      if (!(error instanceof TalariaError)) throw error;
      return [{ message: error.message, phrase: error.phrase }];
    }
  });
}

/**
 * A sentence about each stored file that was set aside or cannot be used. They are read off the disk, because
 * the process that met the damage may have had nobody to tell.
 */
export function noticesOf(home: string): Message[] {
  return [...refusedIn(home), ...foldersOf(home).flatMap(setAsideIn)];
}

/** The same for a running host, which follows the home until `close`. */
export class StorageNotices {
  readonly changed = new Emitter();
  view: Message[] = [];
  private watched: string[] = [];

  constructor(private readonly home: string) {}

  watch(): void {
    this.watched = foldersOf(this.home).map(({ path }) => path);
    for (const path of this.watched) watchFile(path, { interval: POLL_MS, persistent: false }, this.refresh);
    this.refresh();
  }

  close(): void {
    for (const path of this.watched) unwatchFile(path, this.refresh);
  }

  private readonly refresh = (): void => {
    const notices = noticesOf(this.home);
    if (isDeepStrictEqual(notices, this.view)) return;
    this.view = notices;
    this.changed.emit();
  };
}
