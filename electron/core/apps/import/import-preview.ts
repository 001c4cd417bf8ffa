import type { z } from 'zod';
import type { importMethods } from '#shared/contract/import';
import { entrySchema } from '#shared/edits';
import type { ImportDraft, ImportPreview } from '#shared/import';
import { APPS, type AppContext } from '../apps';
import { blanksOf } from './blanks';
import { findApps, readImportFile } from './files';
import type { Found } from './found';
import { planImport } from './plan';
import { readSnippet } from './snippet';
import { WORKSPACE_FOLDER } from '#core/config/variables';
import type { FormParts } from '#core/editing/config-files';
import { variablesOf } from '#core/editing/values';

export type ImportSource = z.infer<(typeof importMethods)['import.read']['input']>;

/** A snippet must not be able to hide what it runs by writing `key=` in front of it. */
const couldBeCode = (key: string, text: string): boolean =>
  (key === 'command' || key === 'args') && /[\s;|`(]/.test(text);

const isUsers = (variable: string): boolean => variable !== WORKSPACE_FOLDER;

/** Nor by calling a value secret. That is for the user to say. */
function unmarked(found: Found): Found {
  const servers = found.servers.map(({ entry: { secret_values, ...entry }, config, ...server }) => ({
    ...server,
    entry,
    config: { ...config, secret_values: [] },
  }));
  return { ...found, servers };
}

async function read(source: ImportSource, machine: AppContext): Promise<Found[]> {
  if (source.from === 'apps') return findApps(machine);
  return [source.from === 'file' ? await readImportFile(source.path) : unmarked(readSnippet(source.text))];
}

export async function previewImport(
  source: ImportSource,
  machine: AppContext,
  { config, sources, writer, masks, places }: FormParts,
): Promise<ImportPreview> {
  const { entries, location } = await config.reload();
  const isOther = ({ app, path }: Found): boolean =>
    source.from !== 'apps' || (path !== location.path && !(app === 'hermes' && writer.isSharedFile));
  const found = (await read(source, machine)).filter(isOther);
  const { items, problems, additions } = planImport(found, entries, sources.gatewayPort());
  const secretPlaces = places();
  const drafts: ImportDraft[] = [];
  for (const item of items) {
    const addition = item.outcome.kind === 'present' ? undefined : additions.get(item.name);
    const entry = addition ? masks.hide(entrySchema.parse(addition.entry), couldBeCode) : null;
    drafts.push({
      ...item,
      entry,
      variables: addition ? await secretPlaces.uses(variablesOf(addition.entry).filter(isUsers)) : [],
      blanks: entry ? blanksOf(entry) : [],
    });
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
