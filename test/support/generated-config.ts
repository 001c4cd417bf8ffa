import fc from 'fast-check';
import { parse } from 'yaml';

// Writes config files in many styles, noting where each key and value went, and picks an edit for each.

const STRINGS = [
  ...[
    'npx',
    'uvx',
    '-y',
    '--port',
    'two words',
    '@scope/name@1.2',
    'D:\\资料\\new',
    '文件 服务',
    '${TOKEN}',
    '~/notes',
  ],
  ...[
    'on',
    'no',
    'Y',
    '3.10',
    '0123',
    '1:30',
    '0x1F',
    '1e3',
    '1_000',
    '2026-01-05',
    '~',
    'null',
    '<<',
    '=',
    '',
    '.inf',
  ],
  ...[
    'a: b',
    'a #b',
    "it's",
    '"q"',
    '[x]',
    'a,b',
    '*star',
    '- x',
    ' pad ',
    'a\nb',
    'tab\t',
    'https://x.test/a?b#c',
    '😀',
    '\u0085',
  ],
];
const NAMES = ['files', 'git-hub', '文件', 'no', '3.10', 'my.api', 'two words', 'a,b'];
const VARIABLES = ['A', 'B_2', 'a.b', 'ON', '名', '007'];
const COMMENTS = ['# note', '# 说明: 勿删', '# [a, b] &x *y {', '#'];

class Alias {
  constructor(readonly name) {}
}

/** The reference reading: the `yaml` library's own YAML 1.1, which the editor does not use. */
export function referenceReading(text) {
  const tidy = (value) => {
    if (!(value instanceof Map)) return value;
    const pairs = [...value].map(([key, item]) => [typeof key === 'string' ? key : `<${key}>`, tidy(item)]);
    const kept = pairs.filter(([, item]) => item !== null);
    return kept.length > 0 ? Object.fromEntries(kept) : null;
  };
  return (
    tidy(parse(text, { schema: 'yaml-1.1', uniqueKeys: false, mapAsMap: true, maxAliasCount: -1 })) ?? {}
  );
}

/** What the file should read as after `operation`, worked out on plain objects. */
export function intendedReading(reading, operation) {
  const root = JSON.parse(JSON.stringify(reading));
  const path = ['mcp_servers', operation.server, ...(operation.path ?? [])];
  const parent = path.slice(0, -1).reduce((node, key) => (node[key] ??= {}), root);
  const key = path.at(-1);
  if (operation.op === 'rename') parent[operation.to] = parent[key];
  const items = () => [parent[key] ?? []].flat();
  if (operation.op === 'add-item') parent[key] = [...items(), operation.item];
  else if (operation.op === 'remove-item') parent[key] = items().filter((item) => item !== operation.item);
  else parent[key] = operation.entry ?? operation.value ?? null;
  return referenceReading(JSON.stringify(root).replaceAll('\u0085', '\\u0085'));
}

function generate(numbers) {
  const below = (limit) => numbers.next().value % limit;
  const chance = (percent) => below(100) < percent;
  const pick = (choices) => choices[below(choices.length)];
  const some = (choices, percent) => choices.filter(() => chance(percent));
  const strings = () => Array.from({ length: below(4) }, () => pick(STRINGS));

  const json = chance(10);
  const step = pick(['  ', '    ']);
  const dashStep = pick(['', step]);
  const eol = pick(['\n', '\r\n']);
  const makers = {
    args: strings,
    env: () => Object.fromEntries(some(VARIABLES, 35).map((name) => [name, pick(STRINGS)])),
    timeout: () => 1 + below(500),
    enabled: () => chance(50),
    tools: () =>
      Object.fromEntries(
        some(['include', 'exclude'], 50).map((list) => [list, some(['a', 'b_*', 'no', '查'], 50)]),
      ),
  };
  const entry = () => ({
    command: pick(['npx', 'no', '服务']),
    ...Object.fromEntries(some(Object.keys(makers), 55).map((key) => [key, makers[key]()])),
  });

  let text = chance(20) ? '\ufeff' : '';
  const spans = new Map();
  const anchors = { entry: [], env: [], args: [] };
  const write = (...parts) => (text += parts.join(''));
  const comment = () => (!json && chance(25) ? `  ${pick(COMMENTS)}` : '');
  const filler = (indent) => write(chance(15) ? pick(['', pick(['', indent]) + pick(COMMENTS)]) + eol : '');
  const scalar = (value) => {
    if (typeof value === 'boolean' && !json)
      return pick(value ? ['true', 'yes', 'On'] : ['false', 'no', 'OFF']);
    const double = JSON.stringify(value).replace('\u0085', '\\u0085');
    if (json || typeof value !== 'string' || /\p{Cc}/u.test(value)) return double;
    const bare =
      /^(npx|uvx|-y|--port|two words|files|git-hub|my\.api|[a-z_]{4,}|\p{Script=Han}+|[AB]\w*)$/u.test(value);
    return bare && value !== 'null' && chance(80)
      ? value
      : pick([double, `'${value.replaceAll("'", "''")}'`]);
  };

  /** The pairs of a map, some with a merge, an alias or an ignored duplicate among them. */
  function pairsOf(map, path) {
    const pairs = Object.entries(map).map(([key, value]) => ({ key, value }));
    if (json || (path[0] ?? 'mcp_servers') !== 'mcp_servers') return pairs;
    if (pairs.length > 0 && chance(10)) pairs.unshift({ ...pick(pairs), ignored: true });
    const sources = some((path.length === 2 ? anchors.entry : path[2] === 'env' && anchors.env) || [], 50);
    return sources.length > 0 ? [{ merge: sources.map((name) => `*${name}`) }, ...pairs] : pairs;
  }

  function writePair({ key, value, merge, ignored }, path, indent, inFlow) {
    if (merge) return write('<<: ', merge.length > 1 ? `[${merge.join(', ')}]` : merge[0], inFlow ? '' : eol);
    const here = [...path, key];
    const kind =
      json || ignored
        ? undefined
        : here.length === 2 && /^(mcp_servers|x-shared)$/.test(here[0])
          ? 'entry'
          : key;
    const pool = Object.hasOwn(anchors, kind) ? anchors[kind] : undefined;
    const aliased = pool?.length > 0 && chance(kind === 'entry' ? 10 : 35);
    const anchor = pool && !aliased && chance(here[0] === 'x-shared' ? 90 : 25) ? `a${text.length}` : '';
    // What an earlier duplicate holds is no longer at this path.
    for (const [id, inner] of [...spans]) {
      if (!id.startsWith(`${JSON.stringify(here).slice(0, -1)},`)) continue;
      spans.delete(id);
      spans.set(JSON.stringify(['hidden', inner.start]), inner);
    }
    const span = { start: text.length, anchor, aliased, inFlow };
    write(scalar(key), ':', anchor && ` &${anchor}`);
    writeValue(aliased ? new Alias(pick(pool)) : value, here, indent, inFlow, span);
    const id = JSON.stringify(here);
    spans.set(id, { ...span, end: text.length, start: spans.get(id)?.start ?? span.start });
    if (anchor) pool.push(anchor);
  }

  function writeFlow(value, path, indent) {
    const isList = Array.isArray(value);
    const items = isList ? value : pairsOf(value, path);
    const spread = items.length > 0 && chance(json ? 80 : 25);
    const inner = indent + step;
    const gap = pick([' ', ' ', '  ']);
    write(isList ? '[' : '{');
    items.forEach((item, index) => {
      write(spread ? comment() + eol + inner : index > 0 ? gap : '');
      if (isList) write(scalar(item));
      else writePair(item, path, inner, true);
      if (index < items.length - 1 || (!json && chance(15))) write(',');
    });
    write(spread ? comment() + eol + indent + (json ? '' : step) : '', isList ? ']' : '}');
  }

  function writeValue(value, path, indent, inFlow, span) {
    const isCollection = typeof value === 'object' && !(value instanceof Alias);
    if (isCollection && !inFlow && Object.keys(value).length > 0 && chance(path.length < 3 ? 85 : 55)) {
      write(comment(), eol);
      if (!Array.isArray(value)) return writeBlockMap(value, path, indent + step);
      for (const item of value) {
        filler(indent);
        write(indent, dashStep, '- ', scalar(item), comment(), eol);
      }
      return;
    }
    if (!inFlow && !isCollection && /^(two words|a\nb|a: b)$/.test(value) && chance(60)) {
      const lines = value.split('\n').map((line) => indent + step + line + eol);
      return write(lines.length > 1 ? ' |-' : pick([' |-', ' >-']), comment(), eol, ...lines);
    }
    write(pick([' ', ' ', '   ']));
    const start = text.length;
    if (isCollection) writeFlow(value, path, indent);
    else span.scalar = [start, write(value instanceof Alias ? `*${value.name}` : scalar(value)).length];
    if (!inFlow) write(comment(), eol);
  }

  function writeBlockMap(map, path, indent) {
    for (const pair of pairsOf(map, path)) {
      filler(indent);
      write(indent);
      writePair(pair, path, indent, false);
    }
  }

  const root = {
    ...(chance(60) && { model: { default: 'some-model', stop: ['a', 'b'] } }),
    ...(chance(50) && { 'x-shared': { one: entry(), two: entry() } }),
    ...(chance(92) && { mcp_servers: Object.fromEntries(some(NAMES, 35).map((name) => [name, entry()])) }),
    ...(chance(50) && { display: { compact: true, motto: 'a\nb' } }),
  };
  if (json) writeFlow(root, [], '');
  else writeBlockMap(root, [], '');
  if (chance(20)) text = text.replace(/\r?\n$/, '');

  const servers = referenceReading(text).mcp_servers ?? {};
  const fresh = pick(['new', 'on', '新的', '1:30', 'x: y']);
  if (Object.keys(servers).length === 0)
    return { text, spans, operation: { op: 'add', server: fresh, entry: entry() } };
  const server = pick(Object.keys(servers));
  const current = servers[server];
  const key = pick(Object.keys(makers));
  const list = pick([['args'], ['tools', 'include'], ['tools', 'exclude']]);
  const items = list.reduce((node, name) => node?.[name], current) ?? [];
  const variable = ['env', pick([...Object.keys(current.env ?? {}), pick(VARIABLES)])];
  const operation = pick([
    { op: 'add', server: fresh, entry: entry() },
    { op: 'remove', server },
    { op: 'rename', server, to: fresh },
    { op: 'set', server, path: [key], value: makers[key]() },
    { op: 'set', server, path: ['command'], value: pick(['uvx', 'on', '3.10', '新']) },
    { op: 'set', server, path: variable, value: pick(STRINGS) },
    { op: 'set', server, path: ['sampling', 'max_rpm'], value: 1 + below(50) },
    { op: 'unset', server, path: pick([[key], variable, list]) },
    { op: 'add-item', server, path: list, item: pick(['fresh', 'off', '1.50', 'x*']) },
    ...(items.length > 0 ? [{ op: 'remove-item', server, path: list, item: pick(items) }] : []),
  ]);
  return { text, spans, operation };
}

export const configsWithAnEdit = fc.noShrink(fc.noBias(fc.infiniteStream(fc.nat()))).map(generate);
