import { rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import { inPlace, type Aside } from '#core/base/aside';
import type { Clock } from '#core/base/clock';
import type {
  ConfigText,
  Edit,
  EditPreview,
  EditResult,
  FileEdit,
  Operation,
  SavedVersion,
  TextEdit,
} from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { versionOf } from '#core/config/loaded-config';
import { Backups } from './backups';
import { explained } from '#core/storage/file-errors';
import { withLock } from '#core/storage/lock';
import { targetOf, requireWritable } from '#core/storage/write';
import { mergeTexts } from './yaml/merge';
import { pathOf } from './yaml/operations';
import { nameOf } from './yaml/reading';
import { planEdit } from './yaml/plan';
import { conflictAt } from './yaml/rebase';
import { redactor, type Redactions } from './secrets/redact';
import { ChangedMeanwhile, EditableFile } from './editable-file';

/** How many texts handed out by `read` are kept as bases for later edits. */
const MOST_BASES = 20;
/** Editors take no lock, so one may save between our read and our write. */
const MOST_ATTEMPTS = 3;

export interface ConfigEditorOptions {
  path: string;
  /** Holds the backups of every config file, each in a folder of its own. */
  backupsFolder: string;
  clock: Clock;
  aside?: Aside;
  /** Takes each write in hand, to keep what depends on the file's exact text in step with it. */
  aroundWrite?: (change: FileEdit, write: () => Promise<void>) => Promise<void>;
}

/** Every change that Talaria makes to one config file: lock, merge, validate, back up, write. */
export class ConfigEditor {
  readonly #bases = new Map<string, string>();
  readonly #inTurn = pLimit(1);
  readonly #aside: Aside;

  constructor(private readonly options: ConfigEditorOptions) {
    this.#aside = options.aside ?? inPlace;
  }

  /** A missing file reads as empty. */
  read(): Promise<ConfigText> {
    return this.#open(async (path) => {
      const { text } = await EditableFile.read(path);
      return { text, version: this.#remember(text) };
    });
  }

  /** What `apply` or `replaceText` would write. It throws what they would throw about the edit. */
  preview(edit: Edit | TextEdit): Promise<EditPreview> {
    return this.#open(async (path, backups) => {
      const { text: before } = await EditableFile.read(path);
      return { before, after: await this.#plan(edit, before, backups) };
    });
  }

  apply(edit: Edit): Promise<EditResult> {
    const keys = [...new Set(edit.operations.map((operation) => nameOf(pathOf(operation))))];
    return this.#change(async (file, backups) =>
      this.#commit(file, backups, await this.#plan(edit, file.text, backups), 'edit', keys, edit.operations),
    );
  }

  replaceText(edit: TextEdit): Promise<EditResult> {
    return this.#change(async (file, backups) =>
      this.#commit(file, backups, await this.#plan(edit, file.text, backups), 'text'),
    );
  }

  /** Reverts the change `id`, or the latest not yet undone, keeping whatever was edited since. */
  undo(id?: number): Promise<EditResult & { undone: SavedVersion }> {
    return this.#change(async (file, backups) => {
      for (const { created, bytes, ...saved } of (await backups.list()).reverse()) {
        if (!saved.undoable || saved.id !== (id ?? saved.id)) continue;
        const [before, after] = [
          await backups.text(saved.id, 'before'),
          await backups.text(saved.id, 'after'),
        ];
        if (before === null || after === null) continue;
        const text = await this.#aside(mergeTexts, after, before, file.text);
        const result = await this.#commit(
          file,
          backups,
          created && text === '' ? null : text,
          'undo',
          saved.keys,
        );
        await backups.markUndone(saved.id);
        // No change means that it was reverted by hand, or that its writer was killed before making it.
        if (result.changed) return { ...result, undone: saved };
      }
      throw new TalariaError('not-found', say('editing:nothingToUndo'));
    });
  }

  /** Newest first. */
  versions(): Promise<SavedVersion[]> {
    return this.#open(async (_path, backups) =>
      (await backups.list()).reverse().map(({ created, bytes, ...saved }) => saved),
    );
  }

  readVersion(id: number): Promise<string> {
    return this.#open((_path, backups) => savedText(backups, id));
  }

  restore(id: number): Promise<EditResult> {
    return this.#change(async (file, backups) =>
      this.#commit(file, backups, await savedText(backups, id), 'restore'),
    );
  }

  /**
   * Removes secrets from the backups, and returns how many held one. With the `${NAME}` that now stands for each
   * as its replacement, earlier versions still work when restored.
   */
  purge(redactions: Redactions): Promise<number> {
    return this.#exclusive((_path, backups) => backups.rewrite(redactor(redactions)));
  }

  async #plan(edit: Edit | TextEdit, current: string, backups: Backups): Promise<string> {
    return this.#aside(planEdit, edit, await this.#baseText(edit.base, current, backups), current);
  }

  async #baseText(version: string | undefined, current: string, backups: Backups): Promise<string> {
    if (version === undefined || version === versionOf(current)) return current;
    const text = this.#bases.get(version) ?? (await backups.find(version));
    if (text === undefined) throw conflictAt([]);
    return text;
  }

  #remember(text: string): string {
    const version = versionOf(text);
    this.#bases.delete(version);
    this.#bases.set(version, text);
    for (const oldest of [...this.#bases.keys()].slice(0, -MOST_BASES)) this.#bases.delete(oldest);
    return version;
  }

  /** `null` removes the file. */
  async #commit(
    file: EditableFile,
    backups: Backups,
    text: string | null,
    cause: SavedVersion['cause'],
    keys: string[] = [],
    operations: Operation[] = [],
  ): Promise<EditResult> {
    const after = text ?? '';
    if (after === file.text) return { changed: false, version: this.#remember(after), id: null };
    await requireWritable(file.path);
    const { clock, aroundWrite } = this.options;
    const texts = { before: file.exists ? file.text : null, after };
    const write = (): Promise<void> => (text === null ? rm(file.path) : file.replace(text));
    const id = await backups.record(
      { time: clock.now(), cause, keys, undoable: cause !== 'undo' },
      texts,
      () => (aroundWrite ? aroundWrite({ ...texts, operations }, write) : write()),
    );
    return { changed: true, version: this.#remember(after), id };
  }

  #open<T>(work: (path: string, backups: Backups) => Promise<T>): Promise<T> {
    return explained(this.options.path, async () => {
      const path = await targetOf(this.options.path);
      return work(path, new Backups(this.options.backupsFolder, path));
    });
  }

  /** Within this process, changes also keep the order in which they were asked for. */
  #exclusive<T>(work: (path: string, backups: Backups) => Promise<T>): Promise<T> {
    return this.#inTurn(() =>
      this.#open((path, backups) => withLock(path, this.options.clock, () => work(path, backups))),
    );
  }

  #change<T>(work: (file: EditableFile, backups: Backups) => Promise<T>): Promise<T> {
    return this.#exclusive(async (path, backups) => {
      for (let attempt = 1; ; attempt++) {
        try {
          return await work(await EditableFile.read(path), backups);
        } catch (error) {
          if (!(error instanceof ChangedMeanwhile) || attempt === MOST_ATTEMPTS) throw error;
        }
      }
    });
  }
}

async function savedText(backups: Backups, id: number): Promise<string> {
  const text = await backups.text(id, 'before');
  if (text === null) throw new TalariaError('not-found', say('editing:noSuchVersion', { id }));
  return text;
}
