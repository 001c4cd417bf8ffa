import { quotedUnlessPlain } from '#shared/inert';
import type { ProjectReview, ProjectView, ReviewedServer, ReviewedVariable } from '#shared/projects';
import type { Program } from './command';
import { counted, describeProblem, print, printJson, shellWord, table, warn } from './output';
import { parseFolder } from './project-option';
import { changeHome, withHost } from './with-host';
import { currentFolder } from './workplace';

function describeVariable({ name, source, value }: ReviewedVariable, envFile: string): string {
  if (source === 'env-file') return `takes ${name}=${quotedUnlessPlain(value ?? '')} from ${envFile}`;
  if (source === null) return `receives your ${name} once it has a value`;
  return `receives your ${name}, from your ${source}`;
}

function describeServer(server: ReviewedServer, { trust, envFile }: ProjectReview): string {
  const { name, status, replaces, command, url, settings, variables, inheritsEnv } = server;
  const lines = [
    command
      ? `runs ${command.map(quotedUnlessPlain).join(' ')}`
      : `connects to ${quotedUnlessPlain(url ?? '')}`,
    ...settings.map(({ key, value }) => `${quotedUnlessPlain(key)}: ${quotedUnlessPlain(value)}`),
    ...variables.map((variable) => describeVariable(variable, envFile)),
    ...(inheritsEnv ? ['receives the whole environment of the agent that uses it'] : []),
    ...(replaces ? ['replaces your server of this name here, and keeps its guards'] : []),
  ];
  const mark = trust === 'changed' && status !== 'same' ? ` (${status})` : '';
  return [`${quotedUnlessPlain(name)}${mark}`, ...lines.map((line) => `  ${line}`)].join('\n');
}

function describeReview(review: ProjectReview): string {
  const { file, servers, removed, cautions } = review;
  return [
    `${file} has ${counted(servers.length, 'server')}.`,
    ...servers.map((server) => describeServer(server, review)),
    ...(removed.length > 0 ? [`No longer in it: ${removed.map(quotedUnlessPlain).join(', ')}`] : []),
    cautions.map(({ message }) => message).join('\n'),
  ].join('\n\n');
}

const fieldsOf = ({ path, trust, servers, sessions }: ProjectView): object => ({
  path,
  trust,
  servers,
  sessions,
});

export function addProjectCommands(program: Program): void {
  program
    .command('projects')
    .description('list the projects in use, and those that you have trusted')
    .action(async () => {
      const options = program.opts();
      const projects = await withHost(options, ({ client }) =>
        client.call('projects.list', { folder: currentFolder() }),
      );
      const rows = projects.map(({ path, trust, servers, sessions }) => [
        path,
        trust,
        String(sessions),
        servers.join(', '),
      ]);
      if (options.json) printJson(projects.map(fieldsOf));
      else if (rows.length === 0) print('No project is in use or trusted.');
      else print(table([['PROJECT', 'TRUST', 'SESSIONS', 'SERVERS'], ...rows]));
      for (const { file, problems } of projects)
        for (const problem of problems)
          if (problem.severity === 'error') warn(describeProblem(file, problem));
    });

  program
    .command('trust')
    .description('let a project’s .talaria.yaml run its servers, and print what that allows')
    .showHelpAfterError('For the project that you are in, write: talaria trust .')
    .argument('<folder>', 'the project', parseFolder)
    .option('--dry-run', 'print what it would allow, and trust nothing')
    .option('--digest <digest>', 'trust it only if it is still what --dry-run showed')
    .action((folder, { dryRun, digest: shown }) =>
      changeHome(program.opts(), 'projects.list', async (client) => {
        const review = await client.call('projects.review', { folder });
        const { path, file, digest, servers, cautions, problems } = review;
        const { trust } = dryRun
          ? review
          : await client.call('projects.trust', { folder: path, digest: shown ?? digest });
        const outcome = dryRun
          ? `Nothing was changed. To allow exactly this, run: talaria trust ${shellWord(path)} --digest ${digest}`
          : `Trusted ${path}. To take that back, run: talaria untrust ${shellWord(path)}`;
        if (program.opts().json) {
          const allows = servers.map(({ inheritsEnv, ...server }) => ({
            ...server,
            inherit_env: inheritsEnv,
          }));
          const names = servers.map(({ name }) => name);
          printJson({
            path,
            trust,
            digest,
            servers: names,
            allows,
            cautions: cautions.map(({ message }) => message),
          });
        } else print(`${describeReview(review)}\n\n${outcome}`);
        for (const problem of problems) warn(describeProblem(file, problem));
      }),
    );

  program
    .command('untrust')
    .description('stop a project’s own servers, and keep them from running')
    .argument('<folder>', 'the project', parseFolder)
    .action((folder) =>
      changeHome(program.opts(), 'projects.list', async (client) => {
        const project = await client.call('projects.untrust', { folder });
        if (program.opts().json) printJson(fieldsOf(project));
        else print(`${project.path} is not trusted.`);
      }),
    );
}
