import { expandEntry } from '#core/config/load';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Edit, EditPreview, EntryView, FormEdit, Saved } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { SecretPlace, TypedSecret } from '#shared/secrets';
import type { ConfigFiles, FormParts } from './config-files';
import { entryIn, viewEntry, writtenEntryIn } from './entry-view';
import { InvalidEditError } from './outcomes';
import { divertSecrets, inlineSecrets } from './secrets/divert-secrets';
import { excerptOf } from './secrets/excerpt';
import { surveyOf, type Survey } from './secrets/literal-secrets';
import { SecretNamer } from './secrets/secret-namer';
import { entryOf, mapOperation, variablesOf } from './values';

const surveysOf = ({ aside }: FormParts, { before, after }: EditPreview): Promise<[Survey, Survey]> =>
  Promise.all([aside(surveyOf, before), aside(surveyOf, after)]);

async function prepare(
  parts: FormParts,
  { base, secrets, ...form }: FormEdit,
  place: SecretPlace | null,
): Promise<{ edit: Edit; secrets: TypedSecret[] }> {
  const { config, writer, masks, places, everyEntry } = parts;
  const operations = form.operations.map((step) => mapOperation(step, (text) => masks.reveal(text)));
  if (form.place === 'config' && !config.project)
    return { edit: { base, operations: inlineSecrets(operations, secrets) }, secrets: [] };
  const namer = new SecretNamer(places(), place);
  const surveys = await surveysOf(parts, await writer.editor.preview({ base, operations }));
  const inUse = [...everyEntry().values()].flatMap((entry) =>
    'written' in entry ? variablesOf(entry.written) : [],
  );
  const diverted = await divertSecrets(operations, secrets, surveys, namer, inUse);
  return { edit: { base, operations: diverted }, secrets: namer.secrets };
}

async function submit(parts: FormParts, form: FormEdit): Promise<Saved> {
  const { config, writer, places } = parts;
  if (config.project && (form.place ?? 'keychain') !== 'keychain') {
    const { secrets } = await prepare(parts, form, null);
    if (secrets.length > 0) throw new TalariaError('invalid', say('projects:keychainOnly'));
  }
  const place = form.place === undefined || form.place === 'config' ? places().usual : form.place;
  const { edit, secrets } = await prepare(parts, form, place);
  return places().keepFor(secrets, place, () => writer.apply(edit));
}

/** Reads an entry for a form, and previews, tries or saves what comes back. Servers are named by their ids. */
export class Forms {
  constructor(private readonly files: ConfigFiles) {}

  async read(server: string): Promise<EntryView> {
    const { parts, name } = await this.files.ofServer(server);
    const { text, version } = await parts.writer.editor.read();
    const view = viewEntry(await parts.aside(writtenEntryIn, text, name), name, parts.masks);
    return { version, ...view, variables: await parts.places().uses(variablesOf(view.written)) };
  }

  async preview(form: FormEdit): Promise<EditPreview> {
    const { parts, operations } = await this.files.ofOperations(form.operations);
    const { edit } = await prepare(parts, { ...form, operations }, null);
    const texts = await parts.writer.editor.preview(edit);
    const secrets = (await surveysOf(parts, texts)).flatMap((survey) => survey.secrets);
    return excerptOf(texts, secrets, parts.scrubber);
  }

  /** `server` as it would run after the edit. From here on its secrets are scrubbed. */
  async expand(server: string, form: FormEdit): Promise<ServerEntry> {
    const { parts, name } = await this.files.ofServer(server);
    const { operations } = await this.files.ofOperations(form.operations);
    const { writer, config, scrubber } = parts;
    const { edit, secrets } = await prepare(parts, { ...form, operations }, null);
    const texts = await writer.editor.preview(edit);
    const storedSecret = async (variable: string): Promise<string | undefined> =>
      secrets.find((secret) => secret.name === variable)?.value ?? parts.sources.storedSecret(variable);
    const sources = { ...parts.sources, storedSecret };
    const written = entryOf((await parts.aside(entryIn, texts.after, name)).value);
    const expanded = config.project
      ? await config.project.expand(name, { ...texts, operations: edit.operations }, sources)
      : await expandEntry(name, written, config.current.location, sources);
    scrubber.setSecrets(`trial:${server}`, expanded.secrets);
    if ('problem' in expanded.entry) throw new InvalidEditError([expanded.entry.problem]);
    return expanded.entry;
  }

  async submit(form: FormEdit): Promise<Saved> {
    const { parts, operations } = await this.files.ofOperations(form.operations);
    return parts.inTurn(() => submit(parts, { ...form, operations }));
  }

  /** Writes exactly what it is given, except that no secret is written into a project's file. */
  async apply(edit: Edit): Promise<Saved> {
    const { parts, operations } = await this.files.ofOperations(edit.operations);
    return parts.config.project
      ? this.submit({ ...edit, secrets: [] })
      : parts.writer.apply({ ...edit, operations });
  }
}
