import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { HostClient } from '#shared/contract/client';
import type { InputOf } from '#shared/contract/index';
import type { EditEntry, Operation, Saved } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import type { Cause, Failure } from '#shared/failure';
import { isReady, wantsSignIn } from '#shared/install';
import type { Answers, InstallDraft, InstallField, InstallPlan } from '#shared/install';
import type { ProjectView } from '#shared/projects';
import { RULE_LISTS } from '#shared/sandbox';
import { serverId } from '#shared/server-id';
import { fail, failWith, type Program } from './command';
import { fileAt, warnAfterSaving, warnOfNewProblems } from './edit-output';
import { counted, failureFields, firstLine, print, printJson, shellWord, table, warn } from './output';
import { inFileOption, requireScopeFits, scopeOption } from './project-option';
import { withHost } from './with-host';
import { currentFolder } from './workplace';

interface Outcome {
  saved?: Saved;
  failure?: Failure;
  tools?: number;
  signsIn?: boolean;
  /** OSV did not answer. */
  isUnchecked?: boolean;
}

/** A registry name is never taken for a file, so a folder that one works in cannot stand in for the registry. */
function sourceOf(text: string): InputOf<'install.read'> {
  const isName = /^[a-z\d-]+(\.[a-z\d-]+)+\/[\w.-]+$/i.test(text);
  const isFile = /\.jsonc?$|^\.{0,2}[/\\]/i.test(text) || (!isName && existsSync(text));
  return isFile ? { path: resolve(text) } : { name: text };
}

/** This is not given to commander as a parser, because its error would repeat the value, which may be a secret. */
function answersOf(pairs: string[], command: { error: (message: string) => never }): Answers {
  const answers = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) return command.error('error: --set takes KEY=VALUE');
    answers.set(name, [...(answers.get(name) ?? []), value]);
  }
  return Object.fromEntries(answers);
}

async function testAndSave(
  client: HostClient,
  draft: InstallDraft,
  project: ProjectView | null,
): Promise<Outcome> {
  const server = serverId(draft.name, project?.path ?? null);
  const adding = (entry: EditEntry): { operations: Operation[]; secrets: InstallDraft['secrets'] } => ({
    operations: [{ op: 'add', server, entry }],
    secrets: draft.secrets,
  });
  const tested = await client.call(
    'config.test',
    { ...adding(draft.entry), server, folder: currentFolder() },
    { onProgress: (step) => process.stderr.isTTY && warn(`${step}…`) },
  );
  if (tested.kind !== 'tested') throw new TalariaError('failed', tested.reason);
  const { failure, tools, malware } = tested.report;
  const signsIn = wantsSignIn(draft, tested.report);
  if (failure && !signsIn) return { failure };
  const saved = await client.call(
    'config.submit',
    adding({ ...draft.entry, ...(signsIn && { auth: 'oauth' }) }),
  );
  if (saved.kind !== 'saved') throw new TalariaError('failed', saved.reason);
  const isUnchecked = malware?.result === 'not-checked' && malware.reason === 'unreachable';
  return { saved, signsIn, tools: tools.length, isUnchecked };
}

const needsOf = (draft: InstallDraft | null): InstallField[] =>
  draft?.fields.filter(({ name }) => draft.needs.includes(name)) ?? [];

/** All of it, since a variable can change what a command does as much as an argument. */
function linesOf({ config }: InstallDraft): string[] {
  if (!config) return [];
  if (config.transport !== 'stdio')
    return [config.url, ...Object.entries(config.headers).map(([name, value]) => `${name}: ${value}`)];
  const { command, args, env, sandbox } = config;
  const rules = RULE_LISTS.flatMap((list) =>
    sandbox?.[list].length ? `${list}: ${sandbox[list].join(', ')}` : [],
  );
  return [
    [command, ...args].map(shellWord).join(' '),
    ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
    ...(sandbox
      ? [
          `In a sandbox${rules.length > 0 ? ` (${rules.join('; ')})` : ''}, which blocks any other host until you allow it`,
        ]
      : []),
  ];
}

function describeChoices({ draft, ways }: InstallPlan, dryRun: boolean): void {
  const rowOf = ({ name, secret, description }: InstallField): string[] => [
    '',
    `--set ${shellWord(name)}=…`,
    secret ? 'secret' : '',
    firstLine(description),
  ];
  const needs = needsOf(draft);
  if (needs.length > 0) warn(`It needs:\n${table(needs.map(rowOf))}`);
  if (!dryRun) return;
  const optional = draft?.fields.filter(({ required }) => !required) ?? [];
  if (optional.length > 0) print(`It also takes:\n${table(optional.map(rowOf))}`);
  const others = ways.filter(({ id, refusal }) => id !== draft?.via && !refusal);
  if (others.length > 0)
    print(`It also comes as:\n${table(others.map(({ id, target }) => ['', `--via ${id}`, target]))}`);
}

/** Going without a sandbox would not help with these. A registry that it blocks has a cause of its own. */
const BEFORE_THE_SANDBOX: Cause[] = ['package-not-found', 'registry-unreachable', 'malware'];

function adviceOnSandbox({ hostRules = [] }: Failure): string {
  const options = hostRules.map((rule) => `--allow ${shellWord(rule)}`).join(' ');
  return options
    ? `To allow that, add ${options}`
    : 'It was tried in a sandbox. To try without one, add --no-sandbox';
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addInstallCommand(program: Program): void {
  program
    .command('install')
    .description('add a server from the MCP registry or a server.json, once it has passed a test')
    .argument('<name|file>', 'a name that talaria search gave, or a server.json')
    .option('--as <name>', 'its name in the config')
    .option('--set <key=value>', 'a value that it asks for; may be repeated', repeated)
    .option('--via <way>', 'which of its packages or remotes: npm, pypi, oci, remote, remote-2…')
    .option('--allow <host>', 'let its sandbox reach this host too; may be repeated', repeated)
    .option('--no-sandbox', 'do not confine a local package')
    .option('--dry-run', 'show what would be added; run and change nothing')
    .addOption(scopeOption)
    .addOption(inFileOption)
    .action(
      (
        text,
        { as: name, set = [], allow: moreHosts, via, sandbox, dryRun = false, scope, project: folder },
        self,
      ) => {
        requireScopeFits(scope, folder, self);
        const choices = { name, via, scope, sandbox, moreHosts, dryRun, answers: answersOf(set, self) };
        const source = sourceOf(text);
        return withHost(program.opts(), async ({ client }) => {
          const { path, project } = await fileAt(client, folder);
          const read = await client.call('install.read', source);
          const plan: InstallPlan =
            'problem' in read
              ? { server: null, ways: [], draft: null, problems: [read.problem] }
              : await client.call('install.plan', {
                  ...read,
                  ...choices,
                  project: folder,
                  folder: currentFolder(),
                });
          const { draft } = plan;
          const {
            saved,
            failure,
            tools = 0,
            signsIn = false,
            isUnchecked,
          } = draft && !dryRun && isReady(plan) ? await testAndSave(client, draft, project) : {};

          const errorOf = (
            key: string | null,
            message: string,
          ): Omit<InstallPlan['problems'][number], 'phrase'> => ({
            severity: 'error',
            line: 1,
            server: draft?.name ?? null,
            key,
            message,
          });
          const problems = [
            ...plan.problems.map(({ phrase, ...problem }) => problem),
            ...(draft?.mistakes ?? []).map(({ name: key, reason }) => errorOf(key, reason.message)),
          ];
          const hasError = problems.some(({ severity }) => severity === 'error');
          const isAdded = saved !== undefined || (dryRun && !hasError && draft?.isPresent === false);
          if (hasError || !(isAdded || draft?.isPresent)) fail();

          if (program.opts().json) {
            const config = draft?.config && {
              ...draft.config,
              ...(signsIn && { auth: 'oauth' }),
              ...(project && draft.config.scope === 'machine' && { scope: 'project' }),
            };
            const origin = { app: null, path: 'path' in source ? source.path : null };
            printJson({
              path,
              servers: draft && isAdded ? { [draft.name]: config } : {},
              problems: [...problems, ...(failure ? [errorOf(null, failure.summary.message)] : [])].map(
                (problem) => ({ ...problem, ...origin }),
              ),
              changed: saved?.changed ?? false,
              needs: needsOf(draft).map(({ name, secret, description }) => ({ name, secret, description })),
              ways: plan.ways.map(({ refusal, ...way }) => ({ ...way, refusal: refusal?.message ?? null })),
              ...(failure && failureFields(failure)),
            });
          } else {
            for (const { severity, line, message } of problems)
              warn(`${'problem' in read ? `${text}:${line}` : text}: ${severity}: ${message}`);
            if (draft && isAdded) {
              print([draft.name, ...linesOf(draft)].join('\n  '));
              const offers = saved && !signsIn ? `, with ${counted(tools, 'tool')}` : '';
              print(`${dryRun ? 'Would add' : 'Added'} ${draft.name} to ${path}${offers}.`);
            } else print(draft?.isPresent ? 'Nothing to install.' : 'Nothing was installed.');
            describeChoices(plan, dryRun);
          }
          if (!draft) return;
          if (failure) failWith(draft.name, failure);
          if (failure && draft.entry.sandbox && !BEFORE_THE_SANDBOX.includes(failure.cause))
            warn(adviceOnSandbox(failure));
          if (isUnchecked) warn('It was not checked for malware, because OSV could not be reached.');
          if (saved) warnOfNewProblems(path, saved, plan.problems);
          if (saved) await warnAfterSaving(client, saved, [draft.name], project);
          if (saved?.hermesStartsToo && draft.entry.sandbox)
            warn('Hermes starts its copy without the sandbox.');
          const place = project ? ['--project', project.path] : [];
          if (signsIn)
            warn(
              `It asks you to sign in. Run: ${['talaria', 'login', ...place, draft.name].map(shellWord).join(' ')}`,
            );
        });
      },
    );
}
