import { z } from 'zod';
import type { LocalEndpoint } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Fetch } from '#core/base/network';
import { PUBLIC_PYPI } from '#core/packages/specifiers';
import type { ListedReleases } from './releases';

const INDEX_FLAG = /^(?:--default-index|--index-url|--index|-i)(?:=(.*))?$/s;
const INDEX_VARIABLES = ['UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'PIP_INDEX_URL'];

const File = z.object({ upload_time_iso_8601: z.string().catch(''), yanked: z.boolean().catch(false) });
const Project = z.object({ releases: z.record(z.string(), z.array(File).catch([])) });

/** The index that an entry installs from. It may hold a password. */
export function indexOf({ args, env }: LocalEndpoint, hostEnv: NodeJS.ProcessEnv): string {
  const flagged = args.flatMap((arg, at) => {
    const flag = INDEX_FLAG.exec(arg);
    // uv lets an index have a name. A flag of the same spelling may also be the server's own.
    return /^(?:[\w-]+=)?(https?:.*)/.exec(flag ? (flag[1] ?? args[at + 1] ?? '') : '')?.[1] ?? [];
  });
  const named = (variables: NodeJS.ProcessEnv): unknown[] => INDEX_VARIABLES.map((name) => variables[name]);
  const choices = [...flagged, ...named(env), hostEnv.TALARIA_PYPI_URL, ...named(hostEnv)];
  return choices.find((choice): choice is string => Boolean(choice)) ?? PUBLIC_PYPI;
}

/** Asks the JSON API that lies beside an index's `/simple`. */
export async function askPypi(
  fetch: Fetch,
  index: string,
  name: string,
  signal: AbortSignal,
): Promise<ListedReleases> {
  const url = URL.parse(index);
  if (!url) throw new TalariaError('invalid', say('updating:badIndex'));
  const login = decodeURIComponent(`${url.username}:${url.password}`);
  const headers = {
    accept: 'application/json',
    ...(url.username && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
  };
  const root = url.origin + url.pathname.replace(/(?:\/simple)?\/*$/, '');
  const response = await fetch(`${root}/pypi/${name}/json`, { headers, signal });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`HTTP ${response.status}`);
  }
  const project = Project.safeParse(await response.json().catch(() => null)).data;
  if (!project) throw new TalariaError('failed', say('updating:notPypi'));

  const releases = Object.entries(project.releases).flatMap(([version, files]) => {
    const [first] = files;
    if (!first) return [];
    const publishedAt = Date.parse(first.upload_time_iso_8601) || null;
    return { version, publishedAt, isWithdrawn: files.every(({ yanked }) => yanked) };
  });
  return { releases, tags: {} };
}
