import { unescape } from 'node:querystring';
import type { LocalEndpoint } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Fetch } from '#core/base/network';
import { runnerOption } from '#core/packages/command-line';
import { PUBLIC_PYPI } from '#core/packages/specifiers';
import { readProjectPage } from './pypi-pages';
import type { ListedReleases } from './releases';

const INDEX_VARIABLES = ['UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'PIP_INDEX_URL'];
const SIMPLE_TYPES = 'application/vnd.pypi.simple.v1+json, text/html;q=0.1';

/** uv lets an index have a name, and one value may list several. */
const addressesIn = (values: (string | undefined)[]): string[] =>
  values.flatMap((value) => value?.split(/\s+/) ?? []).flatMap((word) => word.replace(/^[\w-]+=/, '') || []);

/** The indexes that an entry installs from, in the order in which uv looks. They may hold passwords. */
export function indexesOf({ command, args, env }: LocalEndpoint, hostEnv: NodeJS.ProcessEnv): string[] {
  const flagged = (...flags: string[]): string[] => runnerOption(command, args, ...flags);
  const flaggedOr = (flag: string, variable: string): string[] =>
    addressesIn(flagged(flag).length > 0 ? flagged(flag) : [env[variable]]);
  const named = (variables: NodeJS.ProcessEnv): (string | undefined)[] =>
    INDEX_VARIABLES.map((name) => variables[name]);
  const [last = `${PUBLIC_PYPI}/simple`] = addressesIn([
    ...flagged('--default-index', '--index-url', '-i'),
    ...named(env),
    hostEnv.TALARIA_PYPI_URL,
    ...named(hostEnv),
  ]);
  return [...flaggedOr('--index', 'UV_INDEX'), ...flaggedOr('--extra-index-url', 'UV_EXTRA_INDEX_URL'), last];
}

/** `null` if the index has no such package. */
async function askIndex(
  fetch: Fetch,
  index: string,
  name: string,
  signal: AbortSignal,
): Promise<ListedReleases | null> {
  const url = URL.parse(index);
  if (!url || !/^https?:$/.test(url.protocol)) throw new TalariaError('invalid', say('updating:badIndex'));
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  const base = url.origin + url.pathname.replace(/\/+$/, '');
  // Most private indexes have only the pages that uv reads, which often lack the dates.
  const pages = [
    { address: `${base.replace(/\/simple$/, '')}/pypi/${name}/json`, accept: 'application/json' },
    { address: `${base}/${name}/`, accept: SIMPLE_TYPES },
  ];
  let trouble: TalariaError | null = null;
  for (const { address, accept } of pages) {
    const headers = { accept, ...(url.username && { authorization: `Basic ${login}` }) };
    const response = await fetch(address, { headers, signal });
    const { ok, status } = response;
    if (ok) {
      const releases = readProjectPage(await response.text());
      if (releases) return { releases, tags: {} };
      trouble = new TalariaError('failed', say('updating:notPypi'));
    } else {
      await response.body?.cancel();
      const refusal = new TalariaError('failed', say('updating:indexRefused', { host: url.host, status }));
      if (status === 429 || status >= 500) throw refusal;
      trouble = status === 404 ? null : refusal;
    }
  }
  if (trouble) throw trouble;
  return null;
}

/** As for uv, only the first index that has the package counts, and one that fails is not passed over. */
export async function askPypi(
  fetch: Fetch,
  indexes: string[],
  name: string,
  signal: AbortSignal,
): Promise<ListedReleases> {
  for (const index of indexes) {
    const listed = await askIndex(fetch, index, name, signal);
    if (listed) return listed;
  }
  throw new TalariaError('not-found', say('updating:notInIndex'));
}
