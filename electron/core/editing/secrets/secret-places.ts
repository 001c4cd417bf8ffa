import type { ConfigLocation } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { LONGEST_SECRET, VARIABLE_NAME } from '#shared/secrets';
import type { KeptSecret, SecretPlace, TypedSecret, VariableUse } from '#shared/secrets';
import type { Clock } from '#core/base/clock';
import { setEnvValues } from './env-file';
import { isBuiltIn } from '#core/config/built-in-variables';
import { envPathOf, readEnvFiles } from '#core/config/env-file';
import type { ConfigSources } from '#core/config/loaded-config';
import { profileOf } from '#core/config/locate';
import type { StoredSecrets } from '#core/secrets/stored-secrets';

type Undo = () => Promise<void>;

export function requireStorable({ name, value }: TypedSecret): void {
  if (!VARIABLE_NAME.test(name) || isBuiltIn(name))
    throw new TalariaError('invalid', say('editing:envName', { name }));
  if (value === '') throw new TalariaError('invalid', say('editing:secrets.empty', { name }));
  if (Buffer.byteLength(value) > LONGEST_SECRET)
    throw new TalariaError('invalid', say('editing:secrets.tooLong', { name, limit: LONGEST_SECRET / 1024 }));
}

/** Where the values of one config's `${NAME}`s are, in the order that expansion looks. It serves one request. */
export class SecretPlaces {
  /** The `.env` that is written to. */
  readonly envPath: string;
  private envValues: Promise<Map<string, string>> | undefined;

  constructor(
    private readonly location: ConfigLocation,
    /** Where a new secret goes unless the user chooses otherwise. */
    readonly usual: SecretPlace,
    private readonly stored: StoredSecrets,
    private readonly sources: ConfigSources,
    private readonly clock: Clock,
  ) {
    this.envPath = envPathOf(profileOf(location));
  }

  /** Never asks the keychain. */
  async uses(names: Iterable<string>): Promise<VariableUse[]> {
    const [envFile, stored] = [await this.envFile(), this.stored.names()];
    const sourceOf = async (name: string): Promise<VariableUse['source']> => {
      if (envFile.has(name)) return 'env-file';
      if (stored.includes(name)) return 'keychain';
      const isSet =
        Object.hasOwn(this.sources.env, name) || Object.hasOwn(await this.sources.loginShellEnv(), name);
      return isSet ? 'environment' : null;
    };
    const wanted = [...new Set(names)].filter((name) => !isBuiltIn(name));
    return Promise.all(wanted.map(async (name) => ({ name, source: await sourceOf(name) })));
  }

  async sourceOf(name: string): Promise<VariableUse['source']> {
    return (await this.uses([name]))[0]?.source ?? null;
  }

  /** What `place` holds under `name`. */
  async valueIn(place: SecretPlace, name: string): Promise<string | undefined> {
    return place === 'keychain' ? this.stored.peek(name) : (await this.envFile()).get(name);
  }

  /** Tells `onStored` how to take each new value out again. */
  async store(secrets: TypedSecret[], place: SecretPlace, onStored?: (undo: Undo) => void): Promise<void> {
    if (place === 'env-file' && secrets.length > 0) {
      const undo = await setEnvValues(this.envPath, secrets, this.clock);
      this.envValues = undefined;
      onStored?.(undo);
      return;
    }
    for (const { name, value } of secrets) {
      const isNew = !this.stored.names().includes(name);
      await this.stored.set(name, value);
      if (isNew) onStored?.(() => this.stored.remove(name));
    }
  }

  /** Stores `secrets`, then makes the change that refers to them. If that fails, they are taken out again. */
  async keepFor<Result>(
    secrets: TypedSecret[],
    place: SecretPlace,
    change: () => Promise<Result>,
  ): Promise<Result & { kept: KeptSecret[] }> {
    const undoings: Undo[] = [];
    try {
      await this.store(secrets, place, (undo) => undoings.unshift(undo));
      return { ...(await change()), kept: secrets.map(({ name }) => ({ name, place })) };
    } catch (error) {
      // The user needs to hear why the change failed, more than why tidying up did.
      for (const undo of undoings) await undo().catch(() => undefined);
      throw error;
    }
  }

  private envFile(): Promise<Map<string, string>> {
    return (this.envValues ??= readEnvFiles(this.location, this.sources.env));
  }
}
