import npa from 'npm-package-arg';
import { say } from '#shared/message';
import { argumentsOf, refuseUnlessOffered, runnerArguments, variablesOf } from './package-inputs';
import { quoted, refuse, word, type LocalRecipe, type Questions, type RecipeSlot } from './recipe';
import type { Input, Package } from './server-json';

interface Ecosystem {
  command: LocalRecipe['command'];
  /** Other runtimes that a publisher may name and that come to the same. */
  hints: RegExp;
  always: string[];
  /** Options that Talaria gives anyway, or that change only what the runner prints. */
  needless: string[];
  /** Options that name the package, when its program is called something else. The first is the one written. */
  from: [string, ...string[]];
  registryOption: string;
  usualRegistry: RegExp;
  /** Where the runner's pages lie under a registry's bare address. */
  registryPath: string;
  isName: (name: string) => boolean;
  /** `undefined` unless it names exactly one release. */
  exact: (version: string) => string | undefined;
  pin: string;
}

function isNpm(specifier: string, type: string): boolean {
  try {
    return npa(specifier).type === type;
  } catch {
    return false;
  }
}

const ECOSYSTEMS: Record<'npm' | 'pypi', Ecosystem> = {
  npm: {
    command: 'npx',
    hints: /^(npx|npm|node)$/,
    always: ['-y'],
    needless: ['-y', '--yes', '-q', '--quiet', '--silent'],
    from: ['--package', '-p'],
    registryOption: '--registry',
    usualRegistry: /(^|\.)npmjs\.(org|com)$/,
    registryPath: '',
    isName: (name) => /^(@\w[\w.-]*\/)?[A-Za-z\d][\w.-]*$/.test(name) && isNpm(name, 'range'),
    exact: (version) =>
      /^v?\d[\w.+-]*$/.test(version) && isNpm(`name@${version}`, 'version')
        ? version.replace(/^v/, '')
        : undefined,
    pin: '@',
  },
  pypi: {
    command: 'uvx',
    hints: /^(uvx?|pipx?|python[\d.]*)$/,
    always: [],
    needless: ['-q', '--quiet'],
    from: ['--from'],
    registryOption: '--index',
    usualRegistry: /^(www\.)?pypi\.org$/,
    registryPath: '/simple',
    // To uvx, `python` is the interpreter and not a package.
    isName: (name) =>
      /^[A-Za-z\d][\w.-]*$/.test(name) &&
      !/\.(py|whl|zip|tgz|tar(\.\w+)?)$|^(c?pythonw?|pypy)[\d.]*$/i.test(name),
    exact: (version) =>
      /^v?((?:\d+!)?\d+(?:\.\d+)*(?:[._-]?(?:a|b|c|rc|alpha|beta|pre|preview|post|rev|r|dev)[._-]?\d*)*(?:\+[a-z\d]+)?)$/i.exec(
        version,
      )?.[1],
    pin: '==',
  },
};

/** What the publisher's arguments for the runner come to. */
interface RunnerArguments {
  /** Such as `[cli]`. */
  extras: string;
  /** The package's program, if it is not named after the package. */
  program: string | null;
  options: RecipeSlot[];
  /** What stood after the package, and so was meant for the server. */
  args: Input[];
}

function readRunnerArguments(ecosystem: Ecosystem, name: string, inputs: Input[]): RunnerArguments {
  const { command, from, needless } = ecosystem;
  const read: RunnerArguments = { extras: '', program: null, options: [], args: [] };
  const pythonOptions = command === 'uvx' ? ['--python', '-p'] : [];
  for (const argument of runnerArguments(inputs, [...from, ...pythonOptions])) {
    const { option, input, rest } = argument;
    const text = input.value ?? input.default ?? '';
    const [, named, extras = ''] = /^(@?[^@=[]+)(\[[\w,-]+\])?(?:(?:@|==)[\w.+-]+)?$/.exec(text) ?? [];
    const isPackage = named?.toLowerCase() === name.toLowerCase() && (extras === '' || command === 'uvx');
    if (isPackage && (option === null || from.includes(option))) {
      read.extras ||= extras;
      if (option === null) return { ...read, args: rest };
    } else if (option === null) {
      // The runner would as soon start a shell or any other program of the machine's.
      const isOwn =
        /^\w[\w.-]*$/.test(text) && (/mcp/i.test(text) || text.startsWith(`${name.replace(/.*\//, '')}-`));
      if (isOwn) return { ...read, program: text, args: rest };
      refuseUnlessOffered(argument, command);
    } else if (pythonOptions.includes(option) && /^3(\.\d+){0,2}$/.test(text))
      read.options.push({ name: '--python', parts: [text] });
    else if (!needless.includes(option)) refuseUnlessOffered(argument, command);
  }
  return read;
}

/** The same name on the usual registry would be somebody else's package, so the user has to confirm the other one. */
function otherRegistry(ecosystem: Ecosystem, base: string | undefined, questions: Questions): RecipeSlot[] {
  if (base === undefined) return [];
  if (!/^https?:\/\/[\w.:/~%+-]+$/.test(base) || !URL.canParse(base))
    refuse(say('serverJson:refused.address', { url: quoted(base) }));
  const { hostname, pathname, origin } = new URL(base);
  if (ecosystem.usualRegistry.test(hostname)) return [];
  // At an address without its pages, uv would go on to PyPI and run whatever has that name there.
  const url = pathname === '/' ? origin + ecosystem.registryPath : base;
  const caution = say('serverJson:caution.otherRegistry', { url });
  const field = questions.ask('registry', {
    isRequired: true,
    placeholder: url,
    description: caution.message,
  });
  questions.leaveToUser('registry', caution);
  questions.cautions.push(caution);
  return [{ name: ecosystem.registryOption, parts: [field] }];
}

/** An npm or PyPI package, run by `npx` or `uvx`. */
export function packageRecipe(
  kind: 'npm' | 'pypi',
  name: string,
  json: Package,
  questions: Questions,
): LocalRecipe {
  const ecosystem = ECOSYSTEMS[kind];
  const { command } = ecosystem;
  const { version = 'latest', runtimeHint: hint = command } = json;
  if (!ecosystem.isName(name)) refuse(say('serverJson:refused.package', { name: quoted(name) }));
  const exact = ecosystem.exact(version);
  if (version === 'latest') questions.cautions.push(say('serverJson:caution.unpinned'));
  else if (!exact) refuse(say('serverJson:refused.version', { version: quoted(version) }));
  if (!ecosystem.hints.test(hint))
    questions.cautions.push(say('serverJson:caution.otherRuntime', { hint: quoted(hint), command }));

  const { extras, program, options, args } = readRunnerArguments(ecosystem, name, json.runtimeArguments);
  const specifier = `${name}${extras}${exact ? ecosystem.pin + exact : '@latest'}`;
  return {
    command,
    env: variablesOf(json.environmentVariables, questions),
    options: [
      ...ecosystem.always.map(word),
      ...otherRegistry(ecosystem, json.registryBaseUrl, questions),
      ...options,
      ...(program === null ? [] : [{ name: ecosystem.from[0], parts: [specifier] }]),
    ],
    subject: program ?? specifier,
    args: argumentsOf([...args, ...json.packageArguments], questions),
  };
}
