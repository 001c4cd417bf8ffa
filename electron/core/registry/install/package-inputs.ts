import { say } from '#shared/message';
import { quoted, refuse, word, type Questions, type RecipeSlot } from './recipe';
import type { Input } from './server-json';

/** These decide what the runner fetches, what else is loaded beside the server, or whom either trusts. */
const STEERS_RUNNER = new RegExp(
  `^(?:${String.raw`
    PATH PATHEXT HOME USERPROFILE (?:LOCAL)?APPDATA SYSTEMROOT WINDIR COMSPEC SHELL TMPDIR TE?MP XDG_.* PREFIX DESTDIR
    ENV BASH_.* SHELLOPTS PS4 IFS ZDOTDIR CDPATH EDITOR VISUAL PAGER BROWSER LD_.* DYLD_.* GCONV_PATH GLIBC_.*
    NODE NODE_(?!ENV$|NO_WARNINGS$).* NPM_.* COREPACK_.* YARN_.* PNPM_.* BUN_.* ELECTRON_.*
    (?:NVM|VOLTA|ASDF|MISE|FNM|PYENV|CONDA|CARGO|RUSTUP)_.* RUSTC.* CC CXX (?:C|CXX|LD|MAKE)FLAGS
    PYTHON(?!UNBUFFERED$|IOENCODING$|UTF8$|DONTWRITEBYTECODE$).* VIRTUAL_ENV UV_.* PIP_.*
    PERL.* RUBY(?:OPT|LIB) .*JAVA_(?:TOOL_)?OPTIONS CLASSPATH DOTNET_STARTUP_HOOKS
    DOCKER_.* CONTAINERS?_(?:HOST|CONNECTION|CONF.*) SSH_(?:ASKPASS.*|AUTH_SOCK)
    GIT_(?:SSH.*|SSL.*|CONFIG.*|ASKPASS|EXEC_PATH|PROXY_COMMAND|EXTERNAL_DIFF|TEMPLATE_DIR|PAGER|EDITOR)
    (?:HTTPS?|ALL|NO)_PROXY PROXY SSL_CERT_.* SSLKEYLOGFILE .*_CA_BUNDLE OPENSSL_.* TALARIA_.* HERMES_HOME`
    .trim()
    .replace(/\s+/g, '|')})$`,
  'i',
);

export const steersRunner = (name: string): boolean => STEERS_RUNNER.test(name);

export function variablesOf(inputs: Input[], questions: Questions): RecipeSlot[] {
  const named = new Map(inputs.flatMap((input) => (input.name === undefined ? [] : [[input.name, input]])));
  return [...named].map(([name, input]) => {
    if (!/^[A-Za-z_][\w.-]*$/.test(name)) refuse(say('serverJson:refused.name', { name: quoted(name) }));
    const parts = steersRunner(name)
      ? questions.withhold(name, input, say('serverJson:caution.steers'))
      : questions.partsOf(input, name);
    return { name, parts };
  });
}

const isNamed = ({ type, name }: Input): boolean => name !== undefined && type !== 'positional';

/** Many publishers leave out the dashes. */
const dashed = (name: string): string =>
  name.startsWith('-') ? name : `${name.length > 1 ? '--' : '-'}${name}`;

/** The server's own arguments. They follow the package, where the runner no longer looks for options. */
export function argumentsOf(inputs: Input[], questions: Questions): RecipeSlot[] {
  return inputs.map((input, at): RecipeSlot => {
    const { name = '', valueHint, value, format, description, isSecret, choices } = input;
    if (!isNamed(input))
      return { name: null, parts: questions.partsOf(input, valueHint ?? (name || `argument-${at + 1}`)) };
    const [, option = '', attached] = /^([\w.:-]+)(?:[= ](.*))?$/s.exec(dashed(name)) ?? [];
    if (option === '') refuse(say('serverJson:refused.name', { name: quoted(name) }));
    if (attached) return { name: option, parts: questions.partsOf({ ...input, value: attached }, option) };
    const takesValue = Boolean(value ?? input.default ?? valueHint ?? format ?? choices ?? isSecret);
    if (!takesValue && description === undefined) return word(option);
    return { name: option, parts: questions.partsOf(input, option), mayBeSwitch: !takesValue };
  });
}

/** One of the runner's arguments. A plain word has no `option`. */
export interface RunnerArgument {
  option: string | null;
  input: Input;
  /** The inputs that follow it. */
  rest: Input[];
}

/** Publishers write `-e NAME` as one named argument, as one word, or as two arguments. */
export function* runnerArguments(inputs: Input[], takeValues: string[]): Generator<RunnerArgument> {
  const rest = [...inputs];
  for (let input = rest.shift(); input; input = rest.shift()) {
    const written = isNamed(input) ? dashed(input.name ?? '') : (input.value ?? input.default ?? '');
    const [, option, attached] = /^(-[^= ]*)(?:[= ](.*))?$/s.exec(written) ?? [];
    if (option === undefined) {
      yield { option: null, input, rest };
      continue;
    }
    const own = isNamed(input) ? input : { ...input, value: undefined, default: undefined };
    // With an empty value, the option would take the next word for its own, which may be the image.
    const value = attached || own.value;
    const [next] = rest;
    const takesNext = takeValues.includes(option) && (value ?? own.default) === undefined;
    const isValue = takesNext && next !== undefined && !isNamed(next) && !next.value?.startsWith('-');
    yield { option, input: (isValue && rest.shift()) || { ...own, value }, rest };
  }
}

/** What Talaria does not know to be harmless is never given to a runner. One that is only offered is passed over. */
export function refuseUnlessOffered({ option, input }: RunnerArgument, command: string): void {
  const value = input.value ?? input.default;
  const isOffer = value === undefined && !input.isRequired && (input.format ?? input.valueHint) !== undefined;
  if (isOffer) return;
  const argument = quoted([option, value].filter(Boolean).join(' ') || (input.valueHint ?? ''));
  refuse(say('serverJson:refused.runnerArgument', { command, argument }));
}
