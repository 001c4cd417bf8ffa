import { readdirSync, unwatchFile, watchFile } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TalariaError } from '#shared/errors';
import { say, type Message, type PhraseId } from '#shared/message';
import { Emitter } from '#core/base/emitter';
import {
  BACKUP_INDEX,
  CATALOG_FILE,
  HOME_FILES,
  PACKAGE_COPY,
  versionOf,
  type StoredFormat,
} from './formats';
import { readVersioned, SET_ASIDE } from './stored-file';

const POLL_MS = 3000;

const homeFiles = new Map<string, StoredFormat>(Object.entries(HOME_FILES));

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
  const eachIn = (parent: string, { loss }: StoredFormat): Folder[] =>
    namesIn(join(home, parent)).map((name) => ({ path: join(home, parent, name), lossOf: () => loss }));
  return [
    { path: home, lossOf: (file) => homeFiles.get(file)?.loss },
    { path: join(home, 'catalogs'), lossOf: () => CATALOG_FILE.loss },
    ...eachIn('backups', BACKUP_INDEX),
    ...eachIn('packages', PACKAGE_COPY),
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
  return [...homeFiles].flatMap(([file, format]) => {
    try {
      readVersioned(join(home, file), versionOf(format));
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
