import { z } from 'zod';
import type { JsonObject } from '#shared/json';
import type { Publisher, RegistryEntry } from '#shared/registry';

const OFFICIAL = 'io.modelcontextprotocol.registry/official';
export const GITHUB_NAMESPACE = /^io\.github\./i;
/** The usual entry has about a thousand. */
const MOST_CHARACTERS = 256 * 1024;

/** As the registry's schema has it, except that a name can be neither an option nor a step up a path. */
export const registryName = z
  .string()
  .max(200)
  .regex(/^[a-z\d][a-z\d.-]*\/[\w.-]+$/i);

/** One line, without the marks that would reorder the text around it. */
const line = (most: number): z.ZodType<string> =>
  z.string().transform((text) =>
    text
      .slice(0, most)
      .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
      .trim(),
  );

// What is in a package or a remote is judged when it is installed, which can then give the reason for a refusal.
const responseSchema = z.object({
  server: z.object({
    name: registryName,
    version: z.string().regex(/^\P{C}{1,255}$/u),
    description: line(500),
    title: line(100).catch(''),
    repository: z.object({ url: z.string() }).catch({ url: '' }),
    packages: z.array(z.object({ registryType: line(20) }).catch({ registryType: '' })).nullish(),
    remotes: z.array(z.unknown()).nullish(),
  }),
  _meta: z
    .object({
      [OFFICIAL]: z
        .object({
          status: z.string().nullish(),
          statusMessage: line(500).catch(''),
          isLatest: z.boolean().nullish(),
        })
        .nullish(),
    })
    .nullish(),
});
const rawSchema = z.object({ server: z.record(z.string(), z.unknown()) });

/** One version of a server, as a registry lists it. */
export interface RegistryListing {
  entry: RegistryEntry;
  server: JsonObject;
  repository: string;
  isDeleted: boolean;
  isLatest: boolean;
}

function publisherOf(name: string): Publisher {
  const namespace = name.slice(0, name.indexOf('/'));
  return GITHUB_NAMESPACE.test(namespace)
    ? { kind: 'github', name: namespace.replace(GITHUB_NAMESPACE, '') }
    : { kind: 'domain', name: namespace.toLowerCase().split('.').reverse().join('.') };
}

function fits(server: JsonObject): boolean {
  try {
    return JSON.stringify(server).length <= MOST_CHARACTERS;
  } catch {
    // It is nested too deeply to be written out again.
    return false;
  }
}

/** `null` if it is malformed. */
export function readListing(response: unknown): RegistryListing | null {
  const { data } = responseSchema.safeParse(response);
  if (!data) return null;
  const { server } = rawSchema.parse(response);
  if (!fits(server)) return null;
  const { name, title, description, version, repository, packages, remotes } = data.server;
  const meta = data._meta?.[OFFICIAL];
  const kinds = [
    ...(packages ?? []).map(({ registryType }) => registryType),
    remotes?.length ? 'remote' : '',
  ];
  const deprecated = meta?.status === 'deprecated';
  return {
    entry: {
      name,
      title: title || null,
      description,
      version,
      kinds: [...new Set(kinds)].filter(Boolean).slice(0, 8),
      publisher: publisherOf(name),
      deprecated,
      statusMessage: (deprecated && meta.statusMessage) || null,
    },
    server,
    repository: repository.url,
    isDeleted: meta?.status === 'deleted',
    isLatest: meta?.isLatest ?? true,
  };
}

/** A `server.json` that says if it is deprecated, in the place where a registry's answer does. */
export function withStatus({ entry, server }: Pick<RegistryListing, 'entry' | 'server'>): JsonObject {
  const { deprecated, statusMessage } = entry;
  return deprecated ? { ...server, _meta: { [OFFICIAL]: { status: 'deprecated', statusMessage } } } : server;
}

/** The reason, which may be empty, or `null` if it is not deprecated. */
export function deprecationOf(json: unknown): string | null {
  const meta = responseSchema.pick({ _meta: true }).safeParse(json).data?._meta?.[OFFICIAL];
  return meta?.status === 'deprecated' ? meta.statusMessage : null;
}
