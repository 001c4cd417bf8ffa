import { guessName } from '#core/apps/import/guess-name';
import { TalariaError } from '#shared/errors';
import type { InstallField, InstallWay } from '#shared/install';
import { isObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import { containerRecipe } from './container-recipe';
import { packageRecipe } from './package-recipe';
import { Questions, quoted, refuse, type Recipe, type RemoteRecipe } from './recipe';
import { readPackage, readRemote, type Package, type Remote, type ServerJson } from './server-json';

export interface UsableWay extends InstallWay {
  refusal: null;
  recipe: Recipe;
  fields: InstallField[];
  cautions: Message[];
}

export type Way = UsableWay | (InstallWay & { refusal: Message });

type Label = Pick<InstallWay, 'kind' | 'target'>;

/** A package can be checked, pinned and confined. A remote needs nothing installed, and a container needs the most. */
const PREFERRED = ['npm', 'pypi', 'remote', 'oci'];

function localRecipe({ kind, target }: Label, json: Package, questions: Questions): Recipe {
  if (kind === 'mcpb') refuse(say('serverJson:refused.bundle'));
  if (kind !== 'npm' && kind !== 'pypi' && kind !== 'oci')
    refuse(say('serverJson:refused.type', { type: quoted(kind) }));
  const transport = json.transport?.type ?? 'stdio';
  if (/^(streamable[-_]?http|http|sse)$/i.test(transport))
    refuse(say('serverJson:refused.servesHttp', { transport }));
  if (transport !== 'stdio') refuse(say('serverJson:refused.transport', { transport: quoted(transport) }));
  return kind === 'oci'
    ? containerRecipe(target, json, questions)
    : packageRecipe(kind, target, json, questions);
}

function remoteRecipe(
  { type = 'streamable-http', url, variables, headers }: Remote,
  questions: Questions,
): RemoteRecipe {
  if (!/^(streamable([-_]?http)?|http|sse)$/i.test(type))
    refuse(say('serverJson:refused.transport', { transport: quoted(type) }));
  // A user name in front of the host would make one site read like another.
  if (!/^(https?:\/\/[^\s/@\\?#]+|\{[\w.-]+\})([/?#]\S*)?$/i.test(url))
    refuse(say('serverJson:refused.address', { url: quoted(url) }));
  return {
    url: questions.partsOf({ value: url, variables, isRequired: true }, 'url', true),
    isSse: type.toLowerCase() === 'sse',
    headers: headers.flatMap(({ name, ...input }) => {
      if (name === undefined) return [];
      if (!/^\w[\w.-]*$/.test(name)) refuse(say('serverJson:refused.name', { name: quoted(name) }));
      return [{ name, parts: questions.partsOf(input, name, true) }];
    }),
  };
}

/** `read` fills in the label as soon as it knows it, so that a refusal can still say what was refused. */
function wayOf(kind: string, read: (label: Label, questions: Questions) => Recipe): Way {
  const label = { kind, target: '' };
  const questions = new Questions();
  const shown = (): Omit<InstallWay, 'refusal'> => ({
    id: '',
    kind: quoted(label.kind),
    target: quoted(label.target),
  });
  try {
    const recipe = read(label, questions);
    return {
      ...shown(),
      refusal: null,
      recipe,
      fields: [...questions.fields.values()],
      cautions: questions.cautions,
    };
  } catch (error) {
    if (!(error instanceof TalariaError)) throw error;
    return { ...shown(), refusal: { message: error.message, phrase: error.phrase } };
  }
}

/** Each package and remote of a server, the best first. Nothing is looked up, and nothing is run. */
export function waysOf({ packages, remotes }: ServerJson): Way[] {
  const local = packages.map((json, at) =>
    wayOf('package', (label, questions) => {
      const read = readPackage(json, at);
      label.kind = read.registryType.toLowerCase().replace(/^docker$/, 'oci');
      label.target = read.identifier ?? read.name ?? '';
      return localRecipe(label, read, questions);
    }),
  );
  const remote = remotes.map((json, at) =>
    wayOf('remote', (label, questions) => {
      if (isObject(json) && typeof json.url === 'string') label.target = json.url;
      return remoteRecipe(readRemote(json, at), questions);
    }),
  );
  const rank = (way: Way): number =>
    way.refusal
      ? PREFERRED.length
      : PREFERRED.indexOf(way.kind) + ('isSse' in way.recipe && way.recipe.isSse ? 0.5 : 0);
  const counts = new Map<string, number>();
  return [...local, ...remote]
    .sort((one, other) => rank(one) - rank(other))
    .map((way) => {
      const number = (counts.get(way.kind) ?? 0) + 1;
      counts.set(way.kind, number);
      return { ...way, id: number === 1 ? way.kind : `${way.kind}-${number}` };
    });
}

/** These say too little among thirty servers. */
const VAGUE_NAME =
  /^(docs?|documentation|hub|search|registry|tools?|commands|data|demo|test|try|ads|root|agent)$/;

/** `weather` for `io.github.someone/weather-mcp`, `example` for `com.example/mcp`, and `example-docs` for its `docs`. */
export function shortNameOf({ name }: ServerJson): string {
  const path = name.toLowerCase().replace(/^[^/]*\//, (namespace) => namespace.replaceAll('.', '/'));
  const nameIn = (some: string): string => guessName([`mcp/${some.replace(/[^\p{L}\p{N}/]+/gu, '-')}/mcp`]);
  const own = nameIn(path);
  const publisher = nameIn(path.replace(/[^/]*$/, ''));
  return (
    VAGUE_NAME.test(own) && path.includes('/') && publisher !== own ? `${publisher}-${own}` : own
  ).slice(0, 64);
}
