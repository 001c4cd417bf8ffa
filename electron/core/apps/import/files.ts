import { extname, resolve } from 'node:path';
import { problemOf, UnreadableError } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import { say } from '#shared/message';
import { appOfFile, APPS, pathsOf, type App, type AppContext } from '../apps';
import { readDocument, type Format } from './documents';
import type { Found, Reading } from './found';
import { orNothingFound, readJsonLike, readSnippet } from './snippet';

const FORMATS: Partial<Record<string, Format>> = {
  '.json': 'json',
  '.jsonc': 'json',
  '.toml': 'toml',
  '.yaml': 'yaml',
  '.yml': 'yaml',
};
const PROJECT_FILE = /^(.+)[/\\](\.mcp\.json|\.vscode[/\\]mcp\.json)$/;

/** Reads a file in any known format. What is wrong with it is in `problems`, never thrown. */
export async function readImportFile(file: string): Promise<Found> {
  const path = resolve(file);
  const app = appOfFile(path);
  const reading = (await readFile(path, app)) ?? {
    servers: [],
    problems: [new UnreadableError(1, say('config:file.missing', { path })).problem],
  };
  return { ...orNothingFound(reading), app: app?.id ?? null, path };
}

/** Each config of a known app that exists on this machine, even if it holds no server. */
export async function findApps(context: AppContext): Promise<Found[]> {
  const places = APPS.flatMap((app) => pathsOf(app, context).map((path) => ({ app, path })));
  const found = await Promise.all(
    places.map(async ({ app, path }): Promise<Found[]> => {
      const reading = await readFile(path, app);
      return reading ? [{ ...reading, app: app.id, path }] : [];
    }),
  );
  return found.flat();
}

async function readFile(path: string, app: App | undefined): Promise<Reading | null> {
  try {
    const text = await readTextFile(path, app?.mostBytes);
    if (text === null) return null;
    const format = FORMATS[extname(path).toLowerCase()];
    if (!format || text.trimStart().startsWith('```')) return readSnippet(text);
    const hints = { app, project: PROJECT_FILE.exec(path)?.[1] };
    return format === 'json' ? readJsonLike(text, hints) : readDocument(text, format, hints);
  } catch (error) {
    return { servers: [], problems: [problemOf(error)] };
  }
}
