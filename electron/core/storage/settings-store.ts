import pLimit from 'p-limit';
import { DEFAULT_SETTINGS, settingsSchema, type Settings } from '#shared/settings';
import { Emitter } from '#core/base/emitter';
import { homeFile, type StoredFile } from './stored-file';

/** The user's settings. Only what they chose is stored, so a default can improve in a later release. */
export class SettingsStore {
  readonly changed = new Emitter();
  private readonly inTurn = pLimit(1);
  private readonly file: StoredFile<Partial<Settings>>;
  private chosen: Partial<Settings>;

  constructor(home: string) {
    const schema = settingsSchema.partial().loose();
    this.file = homeFile(home, 'settings.json', schema);
    this.chosen = this.file.read() ?? {};
  }

  get current(): Settings {
    return { ...DEFAULT_SETTINGS, ...this.chosen };
  }

  update(changes: Partial<Settings>): Promise<void> {
    return this.inTurn(async () => {
      const chosen = { ...this.chosen, ...changes };
      await this.file.write(chosen);
      this.chosen = chosen;
      this.changed.emit();
    });
  }

  /** Resolves once every change so far is on disk, so that quitting right after one does not lose it. */
  settled(): Promise<void> {
    return this.inTurn(() => {});
  }
}
