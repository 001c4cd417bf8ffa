import { inSlices } from '#core/base/aside';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import type {
  KeptSecret,
  MoveOutcome,
  SecretChange,
  SecretPlace,
  SecretsOverview,
  TypedSecret,
} from '#shared/secrets';
import { referenceTo, variableFor } from '#shared/variable-names';
import type { Redactions } from './redact';
import { replaceSecrets, type Replacement } from './replace-secrets';
import { requireParses } from '../yaml/validate';
import { secretsInValue } from '#core/secrets/judge';
import { variablesIn } from '#core/config/variables';
import { literalSecrets, surveyOf } from './literal-secrets';
import { SecretNamer } from './secret-namer';
import { requireStorable } from './secret-places';
import type { StoredSecrets } from '#core/secrets/stored-secrets';
import type { ConfigStore } from '#core/config/store';
import type { FormParts } from '../config-files';
import { variablesOf } from '../values';

/** What the user can do with secrets outside a form. */
export class SecretKeeper {
  constructor(
    private readonly parts: Pick<FormParts, 'writer' | 'places' | 'everyEntry' | 'inTurn' | 'aside'> & {
      config: ConfigStore;
    },
    private readonly stored: StoredSecrets,
  ) {}

  async overview(): Promise<SecretsOverview> {
    const { usual: place, envPath } = this.parts.places();
    const literal: SecretsOverview['literal'] = [];
    for await (const [server, entry] of inSlices(this.parts.config.current.entries))
      for (const { key, name } of 'written' in entry ? literalSecrets(entry.written) : [])
        literal.push({ server, key, name });
    const users = this.usersByVariable();
    const stored = this.stored.names().map((name) => ({ name, servers: users.get(name) ?? [] }));
    return { place, envPath, stored, literal };
  }

  /** With no place chosen, a value is replaced where it is. */
  async set(secret: TypedSecret, chosen?: SecretPlace): Promise<SecretChange> {
    requireStorable(secret);
    const { config, writer, inTurn } = this.parts;
    const { name } = secret;
    const places = this.parts.places();
    const isInEnvFile = (await places.valueIn('env-file', name)) !== undefined;
    const place = chosen ?? (isInEnvFile ? 'env-file' : places.usual);
    await inTurn(() => places.store([secret], place));
    await config.reload();
    const notes: Message[] = [];
    if (place === 'keychain' && isInEnvFile)
      notes.push(say('editing:secrets.shadowed', { name, path: places.envPath }));
    else if (place === 'keychain' && writer.isSharedFile)
      notes.push(say('editing:secrets.notForHermes', { name, path: places.envPath }));
    return { name, place, servers: this.usersOf(name), notes };
  }

  async remove(name: string): Promise<SecretChange> {
    const { config, inTurn } = this.parts;
    if (!this.stored.names().includes(name) && (await this.stored.peek(name)) === undefined)
      throw new TalariaError('not-found', say('editing:secrets.unknown', { name }));
    await inTurn(() => this.stored.remove(name));
    await config.reload();
    return { name, place: 'keychain', servers: this.usersOf(name), notes: [] };
  }

  moveOut(purge: boolean, chosen?: SecretPlace): Promise<MoveOutcome> {
    const { writer, inTurn, aside } = this.parts;
    return inTurn(async () => {
      const places = this.parts.places();
      const place = chosen ?? places.usual;
      const { text, version } = await writer.editor.read();
      await aside(requireParses, text);
      const namer = new SecretNamer(places, place);
      const used = new Set(variablesIn(text));
      const replacements: Replacement[] = [];
      for (const { server, key, name, value } of (await aside(surveyOf, text)).secrets) {
        const variable =
          namer.secrets.find((secret) => secret.value === value)?.name ??
          (await namer.nameFor({ name: variableFor(server, name), value }, used));
        replacements.push({ server, key, value, reference: referenceTo(variable) });
      }
      const edit = { base: version, text: await aside(replaceSecrets, text, replacements) };
      const { kept, id } = await places.keepFor(namer.secrets, place, () => writer.replaceText(edit));
      if (purge) await this.purge(variablesIn(edit.text), kept);
      return { kind: 'moved', kept, purged: purge, id: purge ? null : id };
    });
  }

  /** Removes secrets from the backups, including those that were moved earlier. */
  private async purge(variables: string[], justMoved: KeptSecret[]): Promise<void> {
    const places = this.parts.places();
    const redactions: Redactions = [];
    for (const { name, source } of await places.uses(variables)) {
      if (source === null || source === 'environment') continue;
      const value = await places.valueIn(source, name);
      const wasJustMoved = justMoved.some((moved) => moved.name === name);
      if (value && (wasJustMoved || secretsInValue(name, value, () => undefined).length > 0))
        redactions.push([value, referenceTo(name)]);
    }
    await this.parts.writer.editor.purge(redactions);
  }

  private usersOf(name: string): string[] {
    return this.usersByVariable().get(name) ?? [];
  }

  private usersByVariable(): Map<string, string[]> {
    const users = new Map<string, string[]>();
    for (const [server, entry] of this.parts.everyEntry()) {
      for (const name of new Set('written' in entry ? variablesOf(entry.written) : []))
        users.set(name, [...(users.get(name) ?? []), server]);
    }
    return users;
  }
}
