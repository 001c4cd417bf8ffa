import { parse as parseShell } from 'shell-quote';
import type { PackageRef } from '#shared/server';
import { RUNNERS, type Runner } from './runners';

// In `a>=1,<2,b[x,y]`, only the comma before `b` starts another requirement.
const REQUIREMENT = /(?:\[[^[\]]*\]|,(?= *[<>=!~])|[^,])+/g;

/** What one runner is told. */
interface RunnerCall {
  packages: PackageRef[];
  options: [flag: string, value: string][];
}

/** The registry packages that a command line downloads and runs. */
export function packagesOf(command: string, args: string[]): PackageRef[] {
  const packages = find([command, ...args]).flatMap((call) => call.packages);
  return [...new Map(packages.map((found) => [JSON.stringify(found), found])).values()];
}

/** The values that the runner gets for any of `flags`. A flag of the same spelling may also be the server's own. */
export function runnerOption(command: string, args: string[], ...flags: string[]): string[] {
  return find([command, ...args])
    .flatMap(({ options }) => options)
    .flatMap(([flag, value]) => (flags.includes(flag) ? value : []));
}

/** A command without its folder and Windows ending, in lower case. */
export function programName(command: string): string {
  return command
    .replace(/^.*[\\/]/, '')
    .toLowerCase()
    .replace(/\.(?:cmd|exe|bat|ps1)$/, '');
}

function find([command = '', ...args]: string[]): RunnerCall[] {
  const program = programName(command);
  const wrapped = unwrap(program, args);
  if (wrapped) return wrapped.flatMap(find);
  return RUNNERS.flatMap((runner) =>
    runner.spellings.flatMap((spelling) => {
      const [name, ...subcommand] = spelling.split(' ');
      return name === program ? readArguments(runner, subcommand, args) : [];
    }),
  );
}

/** The command lines inside `cmd /c …`, `sh -c …` or `env A=b …`. */
function unwrap(program: string, args: string[]): string[][] | undefined {
  const after = (flag: RegExp): string[] => {
    const at = args.findIndex((arg) => flag.test(arg));
    return at === -1 ? [] : args.slice(at + 1);
  };
  if (program === 'cmd') {
    const line = after(/^\/[ck]$/i);
    return line.length === 1 ? commandsIn(line.join('').replaceAll('\\', '/')) : [line];
  }
  if (/^(?:ba|da|z)?sh$/.test(program)) return commandsIn(after(/^-[a-z]*c$/)[0] ?? '');
  if (program === 'env' || program === 'exec') {
    const at = args.findIndex((arg, index) => !/^-|=/.test(arg) && !/^-[uC]$/.test(args[index - 1] ?? ''));
    return at === -1 ? [] : [args.slice(at)];
  }
  return undefined;
}

function commandsIn(script: string): string[][] {
  const commands: string[][] = [['env']];
  try {
    for (const word of parseShell(script, (name) => `$${name}`)) {
      if (typeof word === 'string') commands.at(-1)?.push(word);
      else if ('pattern' in word) commands.at(-1)?.push(word.pattern);
      else commands.push(['env']);
    }
  } catch {
    return []; // The shell will refuse it too.
  }
  return commands;
}

function readArguments(runner: Runner, subcommand: string[], args: string[]): RunnerCall[] {
  const options: RunnerCall['options'] = [];
  const named: string[] = [];
  const extras: string[] = [];
  const plain: string[] = [];
  const rest = [...args];
  while (runner.interleaved ?? plain.length <= subcommand.length) {
    const word = rest.shift();
    if (word === undefined || word === '--') break;
    if (!word.startsWith('-')) {
      plain.push(word);
      continue;
    }
    const [, flag = word, attached] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const value = (): string => attached ?? rest.shift() ?? '';
    if (runner.packageFlags.includes(flag)) named.push(value());
    else if (runner.extraFlags?.includes(flag)) extras.push(...(value().match(REQUIREMENT) ?? []));
    else if (runner.valueFlags.includes(flag)) options.push([flag, value()]);
  }
  plain.push(...rest);
  if (subcommand.some((word, at) => plain[at] !== word)) return [];

  const command = plain[subcommand.length];
  if (named.length === 0 && command && !runner.runsLocalCommand) named.push(command);
  return [{ packages: [...named, ...extras].flatMap((specifier) => runner.read(specifier) ?? []), options }];
}
