import { dirname } from 'node:path';
import type { ConfigReport } from '#shared/config';
import { say } from '#shared/message';
import { fail, type Common, type Program } from './command';
import { counted, describeProblem, print, printJson, warn } from './output';
import { inFileOption, warnIfUntrusted } from './project-option';
import { withHost, withRunningHost, type CommandHost } from './with-host';
import { projectAt } from './workplace';

function printReport(path: string, report: ConfigReport, { json }: Common): void {
  const { servers, problems } = report;
  const count = (severity: string): number =>
    problems.filter((problem) => problem.severity === severity).length;
  if (count('error') > 0) fail();
  if (json) {
    printJson({ path, servers, problems: problems.map(({ phrase, ...problem }) => problem) });
    return;
  }
  for (const problem of problems) warn(describeProblem(path, problem));
  const totals = [
    counted(Object.keys(servers).length, 'server'),
    counted(count('error'), 'error'),
    counted(count('warning'), 'warning'),
  ];
  print(`${path}: ${totals.join(', ')}`);
  if (Object.keys(servers).length > 0) print(`  ${Object.keys(servers).join(', ')}`);
}

export function addConfigCommands(program: Program): void {
  const readWith =
    (method: 'config.check' | 'config.reload') =>
    async ({ client }: CommandHost): Promise<void> => {
      const { configPath, otherProfile } = await client.call('host.identify', {});
      printReport(configPath, await client.call(method, {}), program.opts());
      const here = await projectAt(client, undefined);
      if (here && here.trust !== 'none') warn(`To check ${here.file}, run: talaria check --project .`);
      if (otherProfile)
        warn(say('connect:cli.otherProfile', { path: otherProfile, folder: dirname(otherProfile) }).message);
    };

  const checkProject =
    (folder: string) =>
    async ({ client }: CommandHost): Promise<void> => {
      const project = await client.call('projects.find', { folder });
      printReport(project.file, await client.call('projects.check', { folder }), program.opts());
      warnIfUntrusted(project);
    };

  program
    .command('check')
    .description('read the config and report its problems; connects to nothing')
    .addOption(inFileOption)
    .action(({ project: folder }) =>
      withHost(program.opts(), folder === undefined ? readWith('config.check') : checkProject(folder)),
    );

  program
    .command('reload')
    .description('read the config again')
    .action(() => withRunningHost(program.opts(), readWith('config.reload')));
}
