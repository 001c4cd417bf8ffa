import { join } from 'node:path';
import { DEFAULT_SETTINGS, settingsSchema, type Settings } from '#shared/settings';
import { Emitter } from '../emitter';
import { StoredFile } from './stored-file';

/** The user's settings. Only what they chose is stored, so a default can improve in a later release. */
export class SettingsStore {
  readonly changed = new Emitter();
  private saving: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly file: StoredFile<Partial<Settings>>,
    private chosen: Partial<Settings>,
  ) {}

  static async open(home: string): Promise<SettingsStore> {
    const file = new StoredFile(join(home, 'settings.json'), {
      version: 1,
      schema: settingsSchema.partial().loose(),
    });
    return new SettingsStore(file, (await file.read()) ?? {});
  }

  get current(): Settings {
    return { ...DEFAULT_SETTINGS, ...this.chosen };
  }

  update(changes: Partial<Settings>): Promise<void> {
    const saved = this.saving.then(async () => {
      const chosen = { ...this.chosen, ...changes };
      await this.file.write(chosen);
      this.chosen = chosen;
      this.changed.emit();
    });
    this.saving = saved.catch(() => undefined);
    return saved;
  }
}
