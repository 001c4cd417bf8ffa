import { basename, dirname, extname, join, resolve } from 'node:path';
import { readJsonTree } from '#core/config/json-tree';
import { problemOf, UnreadableError } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import type { Tree } from '#core/config/tree';
import { say } from '#shared/message';
import { appOfFile, APPS, pathsOf, type App, type AppContext } from '../apps';
import { readDocument, type DocumentHints, type DocumentFormat } from './documents';
import { withEnvFiles } from './env-files';
import type { ImportedSource, ServersRead } from './found';
import { orNothingFound, readJsonLike, readSnippet } from './snippet';

const FORMATS: Partial<Record<string, DocumentFormat>> = {
  '.json': 'json',
  '.jsonc': 'json',
  '.toml': 'toml',
  '.yaml': 'yaml',
  '.yml': 'yaml',
};
/** At the top of a project, or in an app's hidden folder there. */
const PROJECT_FILE =
  /^(.+)[/\\](\.mcp\.json|(?<!opencode[/\\])opencode\.jsonc?|\.(?!config)[\w-]+[/\\](settings[/\\])?(mcp[\w.]*\.json|settings(\.local)?\.json|config\.toml|opencode\.jsonc?))$/;
/** The files, counted from a config's folder, in which its app switches servers and tools off. */
const SETTINGS_BESIDE: Partial<Record<string, string[]>> = {
  '.mcp.json': ['.claude/settings.json', '.claude/settings.local.json'],
  '.claude.json': ['.claude/settings.json'],
  'settings.json': ['mcp-server-enablement.json'],
};

/** Reads a file in any known format. What is wrong with it is in `problems`, never thrown. */
export async function readImportFile(file: string, context: AppContext): Promise<ImportedSource> {
  const path = resolve(file);
  const app = APPS.find((known) => pathsOf(known, context).includes(path)) ?? appOfFile(path);
  const reading = (await readFile(path, app, context)) ?? {
    servers: [],
    problems: [new UnreadableError(1, say('config:file.missing', { path })).problem],
  };
  return { ...orNothingFound(reading), app: app?.id ?? null, path };
}

/** Each config of a known app that exists on this machine, even if it holds no server. */
export async function findApps(context: AppContext): Promise<ImportedSource[]> {
  const places = APPS.flatMap((app) => pathsOf(app, context).map((path) => ({ app, path })));
  const found = await Promise.all(
    places.map(async ({ app, path }): Promise<ImportedSource[]> => {
      const reading = await readFile(path, app, context);
      return reading ? [{ ...reading, app: app.id, path }] : [];
    }),
  );
  return found.flat();
}

function settingsBeside(path: string, { env }: AppContext): string[] {
  // In a folder of its own, Claude Code keeps its settings beside its config.
  const isMoved = env.CLAUDE_CONFIG_DIR && path === resolve(env.CLAUDE_CONFIG_DIR, '.claude.json');
  return isMoved ? ['settings.json'] : (SETTINGS_BESIDE[basename(path)] ?? []);
}

async function readSettingsBeside(
  path: string,
  context: AppContext,
): Promise<Pick<ServersRead, 'problems'> & { trees: Tree[] }> {
  const found: Awaited<ReturnType<typeof readSettingsBeside>> = { trees: [], problems: [] };
  for (const file of settingsBeside(path, context)) {
    try {
      const text = await readTextFile(join(dirname(path), file));
      if (text !== null) found.trees.push(readJsonTree(text));
    } catch (error) {
      const message = say('apps:settingsUnread', { file });
      found.problems.push({ ...problemOf(error), severity: 'warning', line: 1, ...message });
    }
  }
  return found;
}

async function readFile(
  path: string,
  app: App | undefined,
  context: AppContext,
): Promise<ServersRead | null> {
  try {
    const text = await readTextFile(path, app?.mostBytes);
    if (text === null) return null;
    const format = FORMATS[extname(path).toLowerCase()];
    if (!format || text.trimStart().startsWith('```')) return readSnippet(text);
    const { userHome } = context;
    const isUsersOwn = app !== undefined && pathsOf(app, context).includes(path);
    const folder = PROJECT_FILE.exec(path)?.[1];
    const project = isUsersOwn || folder === userHome ? undefined : folder;
    const { trees: beside, problems } = await readSettingsBeside(path, context);
    // A plugin's manifest lies in a folder of its own.
    const plugin = dirname(path).replace(/[/\\]\.\w+-plugin$/, '');
    const hints: DocumentHints = { app, project, plugin, beside };
    const reading = format === 'json' ? readJsonLike(text, hints) : readDocument(text, format, hints);
    reading.problems.push(...(reading.servers.length > 0 ? problems : []));
    return await withEnvFiles(reading, {
      folder: project ?? (isUsersOwn ? userHome : plugin),
      userHome,
      project,
    });
  } catch (error) {
    return { servers: [], problems: [problemOf(error)] };
  }
}
