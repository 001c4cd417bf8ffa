import pLimit from 'p-limit';
import { z } from 'zod';
import type { ModelBlock } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import {
  modelSettingSchema,
  type KeyChoice,
  type ModelSetting,
  type ModelView,
  type Provider,
} from '#shared/model';
import { Emitter } from '#core/base/emitter';
import type { Keychain } from '#core/secrets/keychain';
import type { Scrubber } from '#core/secrets/scrubber';
import { homeFile, type StoredFile } from '#core/storage/stored-file';
import { readModelBlock } from '#core/config/model-block';

/** A provider or a model with its key, so it never leaves the host. */
export type ModelAccess<Target extends Provider = ModelSetting> = Target & { key: string | null };

export interface ModelStoreServices {
  home: string;
  keychain: Keychain;
  scrubber: Scrubber;
  block: () => ModelBlock | null;
}

const storedSchema = z.object({ setting: modelSettingSchema.extend({ hasKey: z.boolean() }).nullable() });
type Stored = z.infer<typeof storedSchema>;

/** A key is filed under its base URL, so no change of address sends it somewhere else unasked. */
const accountOf = ({ baseUrl }: Provider): string => `model:${baseUrl}`;

/** The user's model: Talaria's own setting with its key in the keychain, else the config's `model` block. */
export class ModelStore {
  readonly changed = new Emitter();
  private readonly file: StoredFile<Stored>;
  private own: Stored['setting'] = null;
  private readonly inTurn = pLimit(1);
  private readonly keysSeen = new Set<string>();

  constructor(private readonly services: ModelStoreServices) {
    this.file = homeFile(services.home, 'model.json', storedSchema);
  }

  load(): void {
    this.own = this.file.read()?.setting ?? null;
  }

  get view(): ModelView {
    if (this.own) return { source: 'settings', ...this.own };
    const found = readModelBlock(this.services.block());
    if ('phrase' in found) return { source: 'none', reason: found, isUnset: !this.services.block()?.default };
    const { key, ...setting } = found;
    // Some gateways take their token in the path.
    const { origin, pathname } = new URL(setting.baseUrl);
    const baseUrl = origin + this.services.scrubber.scrubKnown(pathname);
    return { source: 'config', hasKey: key !== null, ...setting, baseUrl };
  }

  /** The model in use. Rejects with the reason when there is none. */
  async access(): Promise<ModelAccess> {
    if (this.own) return this.accessTo(this.own, undefined);
    const found = readModelBlock(this.services.block());
    if ('phrase' in found) throw new TalariaError('unavailable', found);
    return this.accessTo(found, found.key);
  }

  async accessTo<Target extends Provider>(target: Target, choice: KeyChoice): Promise<ModelAccess<Target>> {
    const filedUnder = choice === true ? (this.own ?? target) : target;
    const key = choice === undefined || choice === true ? await this.savedKey(filedUnder) : choice;
    if (key) this.services.scrubber.setSecrets('model', [...this.keysSeen.add(key)]);
    return { ...target, key };
  }

  save(setting: ModelSetting, choice: KeyChoice): Promise<void> {
    return this.inTurn(async () => {
      const { key } = choice ? await this.accessTo(setting, choice) : { key: null };
      if (key) await this.services.keychain.set(accountOf(setting), key);
      const hasKey = choice === undefined ? this.hasKeyFor(setting) : key !== null;
      await this.replace({ ...setting, hasKey });
    });
  }

  forget(): Promise<void> {
    return this.inTurn(() => this.replace(null));
  }

  private hasKeyFor({ baseUrl }: Provider): boolean {
    return this.own?.hasKey === true && this.own.baseUrl === baseUrl;
  }

  private async savedKey(provider: Provider): Promise<string | null> {
    if (!this.hasKeyFor(provider)) return null;
    const key = await this.services.keychain.get(accountOf(provider));
    if (key === undefined) throw new TalariaError('unavailable', say('sampling:model.keyGone'));
    return key;
  }

  private async replace(setting: Stored['setting']): Promise<void> {
    const before = this.own;
    await this.file.write({ setting });
    this.own = setting;
    this.changed.emit();
    if (before?.hasKey && !this.hasKeyFor(before)) await this.services.keychain.delete(accountOf(before));
  }
}
