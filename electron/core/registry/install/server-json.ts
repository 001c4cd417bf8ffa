import { z } from 'zod';
import { readJsonTree } from '#core/config/json-tree';
import { problemOf, UnreadableError } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import { entryOf } from '#core/editing/values';
import type { Problem } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { isObject } from '#shared/json';
import { say } from '#shared/message';

const LONGEST_TEXT = 10_000;
const LONGEST_LIST = 500;
/** An app's config is easily taken for a `server.json`. */
const LISTS_OF_SERVERS = ['mcpServers', 'mcp_servers', 'servers', 'mcp'];

/** What the format's first drafts called some keys. */
const FORMER_NAMES = new Map([
  ['registryName', 'registryType'],
  ['transportType', 'type'],
]);

/** Keys were in snake_case until September 2025, and registries write a missing value as `""` or `null`. */
function withTodaysKeys(value: unknown): unknown {
  if (!isObject(value)) return value;
  const pairs = Object.entries(value).flatMap(([key, inner]) => {
    const name = key.replace(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase());
    return inner === null || inner === '' ? [] : [[FORMER_NAMES.get(name) ?? name, inner]];
  });
  return Object.fromEntries(pairs);
}

const block = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> =>
  z.preprocess(withTodaysKeys, z.object(shape));
const list = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => z.array(item).max(LONGEST_LIST).default([]);
const text = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string().max(LONGEST_TEXT),
);
const flag = z.boolean().or(z.stringbool()).optional();

const inputKeys = {
  description: text.optional(),
  isRequired: flag,
  isSecret: flag,
  isRepeated: flag,
  format: z.enum(['string', 'number', 'boolean', 'filepath']).optional().catch(undefined),
  value: text.optional(),
  default: text.optional(),
  placeholder: text.optional(),
  choices: z.array(text).max(LONGEST_LIST).optional(),
};
const variables = z.record(z.string(), block(inputKeys)).optional();
const inputSchema = block({
  ...inputKeys,
  variables,
  name: text.optional(),
  type: text.optional(),
  valueHint: text.optional(),
});

const packageSchema = block({
  registryType: text,
  registryBaseUrl: text.optional(),
  identifier: text.optional(),
  name: text.optional(),
  version: text.optional(),
  runtimeHint: text.optional(),
  transport: block({ type: text.optional() }).optional(),
  runtimeArguments: list(inputSchema),
  packageArguments: list(inputSchema),
  environmentVariables: list(inputSchema),
});

const remoteSchema = block({ type: text.optional(), url: text, headers: list(inputSchema), variables });

/** Each package and remote is read by itself, so that a malformed one leaves the others usable. */
const serverSchema = block({
  name: text,
  title: text.optional(),
  description: text.default(''),
  version: text.default(''),
  packages: list(z.unknown()),
  remotes: list(z.unknown()),
});

/** An argument, a variable or a header. */
export type Input = z.infer<typeof inputSchema>;
export type Package = z.infer<typeof packageSchema>;
export type Remote = z.infer<typeof remoteSchema>;
export type ServerJson = z.infer<typeof serverSchema>;

function read<Value>(schema: z.ZodType<Value>, json: unknown, under: string[]): Value {
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const [{ path, code } = { path: [], code: '' }] = error.issues;
  const key = [...under, ...path.map(String)].join('.');
  if (key === '') throw new TalariaError('invalid', say('serverJson:notAnObject'));
  throw new TalariaError(
    'invalid',
    say(`serverJson:${code === 'too_big' ? 'tooLong' : 'malformed'}`, { key }),
  );
}

/** Takes a `server.json`, or a registry's answer that holds one. */
export function readServerJson(json: unknown): ServerJson {
  const isConfig =
    isObject(json) && json.name === undefined && LISTS_OF_SERVERS.some((key) => isObject(json[key]));
  if (isConfig) throw new TalariaError('invalid', say('serverJson:isConfig'));
  return read(serverSchema, isObject(json) && isObject(json.server) ? json.server : json, []);
}

export const readPackage = (json: unknown, at: number): Package =>
  read(packageSchema, json, ['packages', String(at)]);

export const readRemote = (json: unknown, at: number): Remote =>
  read(remoteSchema, json, ['remotes', String(at)]);

/** Numbers keep their digits, so that the version `1.10` is not read as `1.1`. */
export async function readServerFile(path: string): Promise<{ json: unknown } | { problem: Problem }> {
  try {
    const text = await readTextFile(path);
    if (text === null) throw new UnreadableError(1, say('config:file.missing', { path }));
    const tree = readJsonTree(text);
    return { json: tree.kind === 'block' ? entryOf(tree) : null };
  } catch (error) {
    return { problem: problemOf(error) };
  }
}
