import type { Edit, EditPreview, EntryView, FormEdit, Saved } from '#shared/edits';
import type { SecretPlace, TypedSecret } from '#shared/secrets';
import { InvalidEditError } from './invalid-edit';
import { expandEntry } from '#core/config/load';
import type { ConfigSources, ServerEntry } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { Scrubber } from '#core/secrets/scrubber';
import { SecretNamer } from './secrets/secret-namer';
import type { SecretPlaces } from './secrets/secret-places';
import type { ConfigWriter } from './config-writer';
import { divertSecrets, inlineSecrets } from './secrets/divert-secrets';
import { entryIn, viewEntry } from './entry-view';
import { excerptOf } from './secrets/excerpt';
import type { Masks } from './secrets/masks';
import { entryOf, mapOperation, variablesOf } from './values';

export interface FormParts {
  config: ConfigStore;
  sources: ConfigSources;
  scrubber: Scrubber;
  writer: ConfigWriter;
  masks: Masks;
  places: () => SecretPlaces;
  /** Runs one piece of work at a time, so that two never pick the same free name. */
  inTurn: <Result>(work: () => Promise<Result>) => Promise<Result>;
}

/** Reads an entry for a form, and previews, tries or saves what comes back. */
export class Forms {
  constructor(private readonly parts: FormParts) {}

  async read(server: string): Promise<EntryView> {
    const { writer, masks, places } = this.parts;
    const view = viewEntry(await writer.editor.read(), server, masks);
    return { ...view, variables: await places().uses(variablesOf(view.written)) };
  }

  async preview(form: FormEdit): Promise<EditPreview> {
    const { writer, scrubber } = this.parts;
    const { edit } = await this.prepare(form, null);
    return excerptOf(await writer.editor.preview(edit), scrubber);
  }

  /** `server` as it would run after the edit. From here on its secrets are scrubbed. */
  async expand(server: string, form: FormEdit): Promise<ServerEntry> {
    const { writer, config, sources, scrubber } = this.parts;
    const { edit, secrets } = await this.prepare(form, null);
    const { after } = await writer.editor.preview(edit);
    const storedSecret = async (name: string): Promise<string | undefined> =>
      secrets.find((secret) => secret.name === name)?.value ?? sources.storedSecret(name);
    const written = entryOf(entryIn(after, server).value);
    const expanded = await expandEntry(server, written, config.current.location, {
      ...sources,
      storedSecret,
    });
    scrubber.setSecrets(`trial:${server}`, expanded.secrets);
    if ('problem' in expanded.entry) throw new InvalidEditError([expanded.entry.problem]);
    return expanded.entry;
  }

  submit(form: FormEdit): Promise<Saved> {
    const { writer, places, inTurn } = this.parts;
    return inTurn(async () => {
      const place = form.place === undefined || form.place === 'config' ? places().usual : form.place;
      const { edit, secrets } = await this.prepare(form, place);
      return places().keepFor(secrets, place, () => writer.apply(edit));
    });
  }

  private async prepare(
    { base, secrets, ...form }: FormEdit,
    place: SecretPlace | null,
  ): Promise<{ edit: Edit; secrets: TypedSecret[] }> {
    const { writer, masks, places } = this.parts;
    const operations = form.operations.map((step) => mapOperation(step, (text) => masks.reveal(text)));
    if (form.place === 'config')
      return { edit: { base, operations: inlineSecrets(operations, secrets) }, secrets: [] };
    const namer = new SecretNamer(places(), place);
    const texts = await writer.editor.preview({ base, operations });
    const diverted = await divertSecrets(operations, secrets, texts, namer);
    return { edit: { base, operations: diverted }, secrets: namer.secrets };
  }
}
