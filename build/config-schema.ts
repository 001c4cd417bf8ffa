// The source of docs/config.schema.json. `npm run schema` writes it, and a test fails while it is out of date.
import { ACCEPTED_KEYS, CONFIG_KEYS, isConfigKey, OTHER_KEYS, type KeySpec } from '#shared/config-keys';
import { LIMITS } from '#shared/limits';
import { RULE_LISTS } from '#shared/sandbox';

type Schema = Record<string, unknown>;

/** JSON Schema has no flag for ignoring case. */
const anyCase = (words: readonly string[]): string =>
  words.map((word) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)).join('|');
const spelt = (pattern: string): Schema => ({ type: 'string', pattern: `^\\s*(${pattern})\\s*$` });
const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });

const SWITCH = [
  { type: 'boolean' },
  { enum: [0, 1] },
  spelt(anyCase(['true', 'yes', 'on', '1', 'false', 'no', 'off', '0'])),
];

// An editor reads YAML 1.2, in which `yes` and `500_000` are strings. Talaria reads them as Hermes does.
const SPELLINGS = {
  /** `3.10` and `no` are text to Talaria, whatever an editor takes them for. */
  text: { type: ['string', 'number', 'boolean', 'null'] },
  later: {
    description: 'No value, or a variable',
    anyOf: [{ type: 'null' }, { type: 'string', pattern: '\\$\\{[^}]+\\}' }],
  },
  flag: { anyOf: [...SWITCH, ref('later')] },
  quotedNumber: spelt('\\+?\\.?\\d[\\d_.:]*([eE][-+]?\\d+)?'),
};

function valuesOf(spec: KeySpec): Schema {
  switch (spec.kind) {
    case 'flag':
      return { allOf: [ref('flag')] };
    case 'text':
    case 'flag-or-path':
      return SPELLINGS.text;
    case 'url':
      return { anyOf: [spelt(`((${anyCase(['http', 'https'])})://\\S+)?`), ref('later')] };
    case 'seconds':
    case 'integer': {
      const type = spec.kind === 'seconds' ? 'number' : 'integer';
      return { anyOf: [{ type, minimum: spec.min, maximum: spec.max }, ref('quotedNumber'), ref('later')] };
    }
    case 'choice': {
      const others = spec.choices.includes('http')
        ? ['streamable[-_ ]?http']
        : Object.keys(spec.synonyms ?? {});
      return { anyOf: [{ enum: spec.choices }, spelt(anyCase([...spec.choices, ...others])), ref('later')] };
    }
    case 'names':
    case 'arguments':
      return { anyOf: [{ type: 'array', items: ref('text') }, ref('text')] };
    case 'variables':
    case 'headers':
      return { type: ['object', 'null'], additionalProperties: ref('text') };
    case 'rules': {
      const properties = Object.fromEntries(
        RULE_LISTS.map((list) => [list, valuesOf({ ...spec, kind: 'names' })]),
      );
      const block = { type: 'object', properties: { '<<': {}, ...properties }, additionalProperties: false };
      return { anyOf: [...SWITCH, block] };
    }
  }
}

function keyOf(written: string, meanings: Map<string, string>): Schema {
  const key = OTHER_KEYS.get(written) ?? written;
  if (!isConfigKey(key)) return { description: 'Read by Hermes alone', ...SPELLINGS.text };
  const spec: KeySpec = CONFIG_KEYS[key];
  const list = { type: 'array', items: ref('text'), minItems: 2, maxItems: 3 };
  const values = key === 'client_cert' ? { anyOf: [ref('text'), list] } : valuesOf(spec);
  return { description: meanings.get(key), default: spec.default ?? undefined, ...values };
}

/** The keys under `prefix`, as a block. An editor marks an unknown key, of which Talaria warns. */
function blockOf(prefix: string, meanings: Map<string, string>): Schema {
  const properties: Record<string, Schema> = { '<<': {} };
  for (const key of ACCEPTED_KEYS.filter((name) => name.startsWith(prefix))) {
    const [name = '', inner] = key.slice(prefix.length).split('.');
    properties[name] ??= inner ? blockOf(`${prefix}${name}.`, meanings) : keyOf(key, meanings);
  }
  return { type: ['object', 'null'], properties, additionalProperties: false };
}

/** The rows of the manual's tables of a server's keys. */
export function manualRows(manual: string): { key: string; default: string; meaning: string }[] {
  const section = /^## Keys of a server$(.*?)^## /ms.exec(manual)?.[1] ?? '';
  return [...section.matchAll(/^\| `([\w.]+)` *\| (.*?) *\| (.*?) *\|$/gm)].map(
    ([, key = '', usual = '', meaning = '']) => ({ key, default: usual, meaning }),
  );
}

/** `manual` is the text of docs/config.md, whose explanations an editor then shows. */
export function configSchema(manual: string): Schema {
  const meanings = new Map(manualRows(manual).map(({ key, meaning }) => [key, meaning]));
  const endpoints = ['command', 'url', '<<'].map((key) => ({ required: [key] }));
  const noAddress = { command: { not: spelt('https?://\\S+') } };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Talaria config',
    description: 'The servers that Talaria runs. The rest of the file belongs to Hermes and is not checked.',
    type: ['object', 'null'],
    properties: {
      mcp_servers: {
        type: ['object', 'null'],
        maxProperties: LIMITS.servers,
        properties: { '<<': {} },
        additionalProperties: ref('server'),
      },
    },
    definitions: {
      server: { ...blockOf('', meanings), anyOf: endpoints, allOf: [{ properties: noAddress }] },
      ...SPELLINGS,
    },
  };
}
