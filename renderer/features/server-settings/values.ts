import { CONFIG_KEYS, type ConfigKey, type KeySpec } from '#shared/config-keys';
import type { EditEntry, EditValue, EntryView } from '#shared/edits';
import { stringOrJson } from '#shared/json';
import { tidyRules, writtenRules, type SandboxRules } from '#shared/sandbox';
import { trimValue } from '../../ui/text';

export interface Pair {
  name: string;
  value: string;
}

/** What one field holds. Empty text, `items: null` and no pairs all mean that the key is not set. */
export type FieldValue =
  | { shape: 'text'; text: string }
  | { shape: 'list'; items: string[] | null }
  | { shape: 'pairs'; pairs: Pair[] }
  | { shape: 'rules'; rules: SandboxRules | null };

export function specOf(key: ConfigKey): KeySpec {
  return CONFIG_KEYS[key];
}

export function unsetValue(key: ConfigKey): FieldValue {
  const { kind } = specOf(key);
  if (kind === 'rules') return { shape: 'rules', rules: null };
  if (kind === 'names' || kind === 'arguments') return { shape: 'list', items: null };
  return kind === 'variables' || kind === 'headers'
    ? { shape: 'pairs', pairs: [] }
    : { shape: 'text', text: '' };
}

const isBlock = (value?: EditValue): value is EditEntry => typeof value === 'object' && !Array.isArray(value);
const isFlag = ({ kind }: KeySpec): boolean => kind === 'flag' || kind === 'flag-or-path';

/** Whatever is not plainly off was meant to confine, even if it cannot be read. */
function rulesIn(found: EditValue): SandboxRules | null {
  if (/^(false|no|off|0)$/i.test(stringOrJson(found))) return null;
  const listAt = (list: string): string[] =>
    isBlock(found) ? [found[list] ?? []].flat().map(stringOrJson) : [];
  return { network: listAt('network'), read: listAt('read'), write: listAt('write') };
}

/** `key` as the file has it. A value of the wrong shape comes as text, so that it can be seen and replaced. */
export function valueIn({ written, config }: EntryView, key: ConfigKey): FieldValue {
  const found = key
    .split('.')
    .reduce<EditValue | undefined>((block, step) => (isBlock(block) ? block[step] : undefined), written);
  const unset = unsetValue(key);
  if (found === undefined) return unset;
  if (unset.shape === 'rules') return { ...unset, rules: rulesIn(found) };
  if (unset.shape === 'pairs' && isBlock(found))
    return {
      ...unset,
      pairs: Object.entries(found).map(([name, value]) => ({ name, value: stringOrJson(value) })),
    };
  if (key === 'args' && config?.transport === 'stdio') return { shape: 'list', items: config.args };
  if (key === 'client_cert' && Array.isArray(found)) return { shape: 'list', items: found.map(stringOrJson) };
  if (unset.shape === 'list' && !isBlock(found))
    return { ...unset, items: (Array.isArray(found) ? found : [found]).map(stringOrJson) };
  const text = stringOrJson(found);
  if (!isFlag(specOf(key))) return { shape: 'text', text };
  return {
    shape: 'text',
    text: text.replace(/^(true|yes|on|1)$/i, 'true').replace(/^(false|no|off|0)$/i, 'false'),
  };
}

/** Anything else is passed on as text: the host takes a `${NAME}` and refuses the rest. */
function scalarOf(spec: KeySpec, text: string): EditValue {
  if (isFlag(spec) && (text === 'true' || text === 'false')) return text === 'true';
  const isNumber = 'min' in spec && /^(\d{1,15}\.?|\d{0,15}\.\d+)$/.test(text);
  return isNumber ? Number(text) : text;
}

/** The name of a field's only part. */
export const WHOLE = '';

/** What to write, in the parts that change on their own: each pair by its name, and anything else whole. */
export function partsOf(key: ConfigKey, value: FieldValue): Map<string, EditValue> {
  const spec = specOf(key);
  if (value.shape === 'pairs')
    return new Map(value.pairs.flatMap(({ name, value }) => (name.trim() ? [[name.trim(), value]] : [])));
  if (value.shape === 'rules') return new Map(value.rules && [[WHOLE, writtenRules(tidyRules(value.rules))]]);
  if (value.shape === 'text') {
    const text = trimValue(value.text);
    return new Map(text ? [[WHOLE, scalarOf(spec, text)]] : []);
  }
  if (!value.items) return new Map();
  // An empty argument is an argument. An empty name is a row that is not filled in yet.
  const items =
    spec.kind === 'arguments' ? value.items : value.items.map((item) => item.trim()).filter(Boolean);
  const meansNoTools = key === 'tools.include' && value.items.length === 0;
  return new Map(items.length > 0 || meansNoTools ? [[WHOLE, items]] : []);
}

/** What would silently lose one of the pairs. */
export function mistakeIn(value: FieldValue): 'nameless' | 'twice' | undefined {
  if (value.shape !== 'pairs') return undefined;
  if (value.pairs.some((pair) => !pair.name.trim() && pair.value)) return 'nameless';
  const names = value.pairs.map(({ name }) => name.trim()).filter(Boolean);
  return new Set(names).size < names.length ? 'twice' : undefined;
}
