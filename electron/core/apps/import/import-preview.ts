import { dirname } from 'node:path';
import type { z } from 'zod';
import type { importMethods } from '#shared/contract/import';
import type { ServerConfig } from '#shared/config';
import { entrySchema, type EditEntry } from '#shared/edits';
import type { ImportDraft, ImportItem, ImportPreview, ImportProblem } from '#shared/import';
import { say } from '#shared/message';
import { APPS, type AppContext } from '../apps';
import { blanksOf } from './blanks';
import { findApps, readImportFile } from './files';
import type { ImportedSource } from './found';
import { textsIn } from './foreign-variables';
import { subjectOf } from './guess-name';
import { intoProject } from './into-project';
import { planImport, type Addition } from './plan';
import { withoutWrappers } from './remote-wrapper';
import { readSnippet } from './snippet';
import { loosenedChecks } from '#core/auth/loosened';
import { Problems } from '#core/config/problems';
import { isWebAddress } from '#core/config/scalars';
import { isBuiltIn } from '#core/config/built-in-variables';
import { fillsInItself, requiredIn, variablesIn } from '#core/config/variables';
import { placeholdersIn } from '#core/secrets/placeholders';
import type { FormParts } from '#core/editing/config-files';
import { variablesOf } from '#core/editing/values';

export type ImportSource = z.infer<(typeof importMethods)['import.read']['input']>;

/** A snippet must not be able to hide what it runs by writing `key=` in front of it. */
const couldBeCode = (key: string, text: string): boolean =>
  (key === 'command' || key === 'args') && /[\s;|`(]/.test(text);

/** Pasted text is a stranger's. It does not say which values are secrets, and it loosens nothing unseen. */
function distrusted(found: ImportedSource): ImportedSource {
  const servers = found.servers.map(
    ({ entry: { secret_values, plain_values, ...entry }, config, ...server }) => ({
      ...server,
      entry,
      config: { ...config, secret_values: [], plain_values: [] },
    }),
  );
  const warnings = servers.flatMap(({ name, line, config }) => {
    const notes = new Problems(name);
    const inherits = config.transport === 'stdio' && config.inherit_env ? ['inherit_env'] : [];
    for (const key of new Set([...inherits, ...loosenedChecks(config).map((check) => check.key)]))
      notes.warn(line, key, say('apps:entry.loosens', { key }));
    return notes.all;
  });
  return { ...found, servers, problems: [...found.problems, ...warnings] };
}

/** Those that Talaria looks up for the entry. */
function variablesFor({ entry, config }: Addition): string[] {
  return Object.entries(entry).flatMap(([key, value]) =>
    variablesOf([value]).filter((name) => !isBuiltIn(name) && !fillsInItself(config, key, name)),
  );
}

/** A placeholder is shown whole, although a part of it may stand where a secret would. */
function shownEntry({ entry }: Addition, masks: FormParts['masks']): EditEntry {
  const placeholders = textsIn(entry).flatMap(placeholdersIn);
  return masks.hide(
    entrySchema.parse(entry),
    (key, text) => couldBeCode(key, text) || placeholders.some((placeholder) => placeholder.includes(text)),
  );
}

function programOf(config: ServerConfig): string {
  if (config.transport !== 'stdio') return /^\w+:\/\/[^/?]*/.exec(config.url)?.[0] ?? config.url;
  return JSON.stringify([config.command, subjectOf(config.args), config.args.filter(isWebAddress)]);
}

function hermesWarnings({ name, origins: [origin], config }: ImportItem): ImportProblem[] {
  const text = JSON.stringify(config);
  if (!origin || requiredIn(text).length === variablesIn(text).length) return [];
  const { app, path } = origin;
  return [
    { severity: 'warning', line: 1, server: name, key: null, ...say('apps:variable.fallback'), app, path },
  ];
}

async function read(source: ImportSource, machine: AppContext): Promise<ImportedSource[]> {
  if (source.from === 'apps') return findApps(machine);
  return [
    source.from === 'file'
      ? await readImportFile(source.path, machine)
      : distrusted(readSnippet(source.text)),
  ];
}

export async function previewImport(
  source: ImportSource,
  machine: AppContext,
  { config, sources, writer, masks, places }: FormParts,
): Promise<ImportPreview> {
  const { entries, location } = await config.reload();
  const isOther = ({ app, path }: ImportedSource): boolean =>
    source.from !== 'apps' || (path !== location.path && !(app === 'hermes' && writer.isSharedFile));
  const found = (await read(source, machine))
    .filter(isOther)
    .map((one) => withoutWrappers(one, entries))
    .map((one) => (source.project === undefined ? one : intoProject(one, dirname(location.path))));
  const { items, problems, additions } = planImport(found, entries, sources.gatewayEndpoints());
  const secretPlaces = places();
  const drafts: ImportDraft[] = [];
  for (const item of items) {
    const addition = item.outcome.kind === 'present' ? undefined : additions.get(item.name);
    const entry = addition ? shownEntry(addition, masks) : null;
    drafts.push({
      ...item,
      entry,
      variables: addition ? await secretPlaces.uses(variablesFor(addition)) : [],
      blanks: entry ? blanksOf(entry) : [],
      program: programOf(item.config),
    });
    if (addition && writer.isSharedFile) problems.push(...hermesWarnings(item));
  }
  return {
    sources: found.map(({ app, path }) => ({
      app,
      path,
      name: APPS.find(({ id }) => id === app)?.name ?? null,
    })),
    drafts,
    problems,
    place: secretPlaces.usual,
    hermesStartsToo: writer.isSharedFile,
  };
}
