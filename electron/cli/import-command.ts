import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Scope } from '#shared/config';
import type { InputOf } from '#shared/contract/index';
import type { Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import type { ImportDraft, ImportPreview } from '#shared/import';
import type { ProjectView } from '#shared/projects';
import { serverId } from '#shared/server-id';
import { fail, type Program } from './command';
import { fileAt, warnAfterSaving, warnOfNewProblems } from './edit-output';
import { counted, describeProblem, firstLine, print, printJson, table, warn } from './output';
import { inFileOption, requireScopeFits, scopeOption } from './project-option';
import { withHost } from './with-host';

function rowOf({ name, config, origins }: ImportDraft): string[] {
  const target = config.transport === 'stdio' ? [config.command, ...config.args].join(' ') : config.url;
  return [name, firstLine(target, 70), [...new Set(origins.flatMap(({ app }) => app ?? []))].join(', ')];
}

function describe(
  { sources, problems }: ImportPreview,
  added: ImportDraft[],
  path: string,
  dryRun: boolean,
): void {
  for (const problem of problems) warn(describeProblem(problem.path ?? 'stdin', problem));
  if (added.length > 0) {
    print(table(added.map(rowOf)));
    print(`${dryRun ? 'Would add' : 'Added'} ${counted(added.length, 'server')} to ${path}.`);
  } else if (sources.length > 0) print('Nothing to import.');
  else print('No other app’s config was found. Name a file: talaria import FILE');
}

function warnOfPlainSecrets(added: ImportDraft[]): void {
  const count = added.flatMap(({ secrets }) => secrets).length;
  if (count > 0)
    warn(
      `That would write ${counted(count, 'secret')} into the config in plain text. To avoid that, add --move-secrets`,
    );
}

/** The draft with the scope that it will have. */
function placed(draft: ImportDraft, scope: Scope | undefined, project: ProjectView | null): ImportDraft {
  const { entry, config } = draft;
  if (scope)
    return { ...draft, entry: { ...entry, scope }, config: { ...config, scope, scope_inferred: false } };
  return project && config.scope === 'machine'
    ? { ...draft, config: { ...config, scope: 'project' } }
    : draft;
}

async function sourceOf(file: string | undefined): Promise<InputOf<'import.read'>> {
  if (file === undefined) return { from: 'apps' };
  return file === '-'
    ? { from: 'text', text: await text(process.stdin) }
    : { from: 'file', path: resolve(file) };
}

export function addImportCommand(program: Program): void {
  program
    .command('import')
    .description('add the servers from a file in any known format, or from every app found')
    .argument('[file]', 'another app’s config, or a snippet from a README; - reads stdin')
    .option('--dry-run', 'show what would be added, and change nothing')
    .option(
      '--move-secrets',
      'keep literal secrets out of the config: in the keychain, or in .env for Hermes',
    )
    .addOption(scopeOption)
    .addOption(inFileOption)
    .action((file, { dryRun = false, moveSecrets, scope, project: folder }, self) => {
      requireScopeFits(scope, folder, self);
      return withHost(program.opts(), async ({ client }) => {
        const { path, project } = await fileAt(client, folder);
        const preview = await client.call('import.read', { ...(await sourceOf(file)), project: folder });
        const added = preview.drafts.flatMap((draft) => (draft.entry ? placed(draft, scope, project) : []));
        const operations = added.flatMap(({ name, entry }): Operation[] =>
          entry ? [{ op: 'add', server: serverId(name, project?.path ?? null), entry }] : [],
        );
        const place = (moveSecrets ?? project) ? undefined : 'config';
        const saved =
          dryRun || added.length === 0
            ? undefined
            : await client.call('config.submit', { operations, place });
        if (saved && saved.kind !== 'saved') throw new TalariaError('failed', saved.reason);

        if (preview.problems.some(({ severity }) => severity === 'error')) fail();
        if (program.opts().json) {
          const servers = Object.fromEntries(added.map(({ name, config }) => [name, config]));
          const problems = preview.problems.map(({ phrase, ...problem }) => problem);
          printJson({ path, servers, problems, changed: saved?.changed ?? false });
        } else describe(preview, added, path, dryRun);
        if (dryRun && place === 'config') warnOfPlainSecrets(added);
        if (saved) warnOfNewProblems(path, saved, preview.problems);
        if (saved)
          await warnAfterSaving(
            client,
            saved,
            added.map(({ name }) => name),
            project,
          );
      });
    });
}
