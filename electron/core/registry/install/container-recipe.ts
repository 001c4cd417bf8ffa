import { say } from '#shared/message';
import { repositoryOf } from '../installed';
import { argumentsOf, refuseUnlessOffered, runnerArguments, variablesOf } from './package-inputs';
import { fieldsIn, quoted, refuse, word, type LocalRecipe, type Questions, type RecipeSlot } from './recipe';
import type { Input, Package } from './server-json';

const IMAGE =
  /^((?:[A-Za-z\d][A-Za-z\d.-]*(?::\d+)?\/)?[a-z\d][a-z\d._-]*(?:\/[a-z\d][a-z\d._-]*)*)(?::(\w[\w.-]{0,127}))?(@sha256:[a-f\d]{64})?$/;

const VARIABLES = ['-e', '--env'];
const MOUNTS = ['-v', '--volume', '--mount'];
const OPEN_NETWORK = ['-p', '--publish', '--network', '--net', '--add-host'];
/** These only narrow or describe the container. */
const HARMLESS = ['--platform', '-w', '--workdir', '-u', '--user', '-m', '--memory', '--cpus', '--cap-drop'];
const HARMLESS_SWITCHES = ['--init', '--read-only'];
/** A terminal would garble the protocol, and a name would allow only one instance. */
const NEEDLESS = ['-i', '--interactive', '--rm', '-t', '--tty', '-it', '--name', '--pull'];
const TAKE_VALUES = [...VARIABLES, ...MOUNTS, ...OPEN_NETWORK, ...HARMLESS, '--name', '--pull'];

// In these, `?` stands for an answer.
const TARGET = String.raw`[?/][\w./?-]*`;
const mountFrom = (type: string, source: string): RegExp =>
  new RegExp(
    `^(${source}:${TARGET}(:r[ow])?|type=${type},(src|source)=${source},(dst|destination|target)=${TARGET}(,(ro|readonly)(=true)?)?)$`,
  );
const FOLDER_OF_USERS_CHOICE = mountFrom('bind', String.raw`\?`);
const VOLUME = mountFrom('volume', String.raw`[A-Za-z\d][\w.-]+`);

/** Earlier versions of the format kept the registry and the tag apart from the name. */
function imageOf(name: string, { registryBaseUrl = '', version }: Package, questions: Questions): string {
  const host = registryBaseUrl.replace(/^https?:\/\/|\/+$/g, '');
  const hasHost = /^[^/]*[.:][^/]*\//.test(name);
  const placed =
    host === '' || hasHost || repositoryOf(`${host}/${name}`) === repositoryOf(name)
      ? name
      : `${host}/${name}`;
  const isTagged = /[:@][^/]*$/.test(name);
  const image =
    isTagged || !version ? placed : `${placed}${version.startsWith('sha256:') ? '@' : ':'}${version}`;
  const [, repository, tag = '', digest] = IMAGE.exec(image) ?? [];
  if (!repository) refuse(say('serverJson:refused.image', { name: quoted(image) }));
  if (!digest && !/\d/.test(tag)) questions.cautions.push(say('serverJson:caution.movingTag', { image }));
  return image;
}

/** A container sees no folder of the machine but one that the user names. */
function mountOf(option: string, input: Input, questions: Questions): RecipeSlot {
  const parts = questions.partsOf(input, input.valueHint ?? option, true);
  const shape = parts.map((part) => (typeof part === 'string' ? part.replaceAll('?', ' ') : '?')).join('');
  const isUsers = shape === '?' || FOLDER_OF_USERS_CHOICE.test(shape);
  if (!isUsers && !VOLUME.test(shape))
    refuse(say('serverJson:refused.mount', { mount: quoted(input.value ?? '') }));
  if (!isUsers)
    questions.cautions.push(say('serverJson:caution.volume', { mount: quoted(input.value ?? '') }));
  for (const [at, name] of fieldsIn(parts).entries()) {
    const isOnlyPath = /^[\w./-]*$/.test(questions.fields.get(name)?.default ?? '');
    if ((isUsers && at === 0) || !isOnlyPath) questions.leaveToUser(name, say('serverJson:caution.mount'));
  }
  return { name: option, parts };
}

/** `-e NAME=value` is a variable like any other, whose value then stays off the command line. */
function variableOf(input: Input): Input[] {
  const [, name, value] = /^([^=]+)(?:=(.*))?$/s.exec(input.value ?? input.default ?? '') ?? [];
  return name === undefined ? [] : [{ ...input, name, value, default: undefined, isRepeated: false }];
}

export function containerRecipe(name: string, json: Package, questions: Questions): LocalRecipe {
  const image = imageOf(name, json, questions);
  const options = ['run', '-i', '--rm'].map(word);
  const variables: Input[] = [];
  let args: Input[] = [];
  for (const argument of runnerArguments(json.runtimeArguments, TAKE_VALUES)) {
    const { option, input, rest } = argument;
    if (option === null) {
      if (repositoryOf(input.value ?? '') === repositoryOf(image)) {
        args = rest;
        break;
      }
      if (input.value !== 'run') refuseUnlessOffered(argument, 'docker');
    } else if (VARIABLES.includes(option)) variables.push(...variableOf(input));
    else if (MOUNTS.includes(option)) options.push(mountOf(option, input, questions));
    else if (OPEN_NETWORK.includes(option))
      options.push({
        name: option,
        parts: questions.withhold(option, input, say('serverJson:caution.network')),
      });
    else if (HARMLESS.includes(option))
      options.push({ name: option, parts: questions.partsOf(input, option) });
    else if (HARMLESS_SWITCHES.includes(option)) options.push(word(option));
    else if (!NEEDLESS.includes(option)) refuseUnlessOffered(argument, 'docker');
  }
  // A bare `-e NAME` says less than the variable's own declaration, and `-e NAME=value` says more.
  const declared = [
    ...variables.filter(({ value }) => value === undefined),
    ...json.environmentVariables,
    ...variables.filter(({ value }) => value !== undefined),
  ];
  return {
    command: 'docker',
    options,
    env: variablesOf(declared, questions),
    subject: image,
    args: argumentsOf([...args, ...json.packageArguments], questions),
  };
}
