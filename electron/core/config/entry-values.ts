import { CONFIG_KEYS, type ConfigKey, type KeyOfKind, type KeyTable } from '#shared/config-keys';
import { say, type Message } from '#shared/message';
import { readJsonList } from './json-tree';
import type { Problems } from './problems';
import { choiceOf, flagOf, isWebAddress, numberOf } from './scalars';
import { splitWords } from './shell-words';
import { fieldsOf, type Block, type Field, type List, type Text, type Tree } from './tree';
import { hasForeignVariable, hasVariable } from './variables';

/** What becomes of the variables in a value, which stands at `key` and `line`. */
export type Expand = (text: string, key: ConfigKey, line: number) => string;

const PAIRS = {
  env: { name: /^[^=\0]+$/, value: /^[^\0]*$/ },
  headers: { name: /^[\w!#$%&'*+.^`|~-]+$/, value: /^[\t\x20-\x7e\x80-\xff]*$/ },
};

/** Reads each kind of key from one entry. A bad value is reported, and reads as the default. */
export class EntryValues {
  /** By dotted key. An entry sets few of the keys that are asked for, so its own are listed once. */
  private readonly fields = new Map<string, Field>();

  constructor(
    private readonly entry: Block,
    private readonly problems: Problems,
    /** Without it, a value that holds a variable cannot be judged yet. */
    private readonly expand?: Expand,
  ) {
    for (const [key, field] of fieldsOf(entry)) {
      if (!key.includes('.')) this.fields.set(key, field);
      for (const [name, inner] of fieldsOf(field.value)) this.fields.set(`${key}.${name}`, inner);
    }
  }

  field(key: ConfigKey): Field | undefined {
    return this.fields.get(key);
  }

  text(key: KeyOfKind<'text'>): string | null {
    const text = this.scalar(key)?.text;
    return text?.trim() ? text : null;
  }

  url(key: KeyOfKind<'url'>): string | null {
    const value = this.scalar(key);
    const url = value?.text.trim();
    if (!value || !url) return null;
    if (!hasVariable(url) && !isWebAddress(url)) this.refuse(key, say('config:value.url', { key }));
    return url;
  }

  flag(key: KeyOfKind<'flag'>): boolean {
    const flag = this.convert(
      key,
      ({ text }) => flagOf(text),
      () => say('config:value.flag', { key }),
    );
    return flag ?? CONFIG_KEYS[key].default;
  }

  flagOrPath(key: KeyOfKind<'flag-or-path'>): boolean | string {
    const text = this.scalar(key)?.text;
    return text ? (flagOf(text) ?? text) : CONFIG_KEYS[key].default;
  }

  number<Key extends KeyOfKind<'seconds' | 'integer'>>(key: Key): number | KeyTable[Key]['default'] {
    const { kind, min, max } = CONFIG_KEYS[key];
    const read = (value: Text): number | undefined => {
      const number = numberOf(value) ?? NaN;
      return number >= min && number <= max && (kind === 'seconds' || number % 1 === 0) ? number : undefined;
    };
    const range = kind === 'integer' && max === Number.MAX_SAFE_INTEGER ? 'count' : kind;
    const complain = (): Message => say(`config:value.${range}`, { key, min, max });
    return this.convert(key, read, complain) ?? CONFIG_KEYS[key].default;
  }

  choice<Key extends KeyOfKind<'choice'>>(
    key: Key,
  ): KeyTable[Key]['choices'][number] | KeyTable[Key]['default'] {
    const choices: readonly KeyTable[Key]['choices'][number][] = CONFIG_KEYS[key].choices;
    const choice = this.convert(
      key,
      ({ text }) => choices.find((known) => known === choiceOf(text)),
      () => say('config:value.choice', { key, choices: choices.join(', ') }),
    );
    return choice ?? CONFIG_KEYS[key].default;
  }

  names(key: KeyOfKind<'names'>): string[] | null {
    const value = this.field(key)?.value;
    if (!value) return null;
    if (value.kind !== 'text') return this.items(key, value);
    if (value.text.includes(',') && !value.text.includes('{')) {
      this.problems.warn(value.line, key, say('config:value.commas', { key }));
    }
    return value.text === '' ? null : [this.read(key, value)];
  }

  arguments(key: KeyOfKind<'arguments'>): string[] {
    const field = this.field(key);
    if (!field) return [];
    const { line, value } = field;
    if (value.kind !== 'text') return this.items(key, value);
    const words = /^\s*\[/.test(value.text) ? readJsonList(value.text) : splitWords(value.text);
    if (words) this.problems.warn(line, key, say('config:value.argsAsText'));
    else this.refuse(key, say('config:value.argsUnreadable'));
    return (words ?? []).map((text) => this.read(key, { ...value, text }));
  }

  pairs(key: KeyOfKind<'variables' | 'headers'>): Record<string, string> {
    const block = this.field(key)?.value;
    if (block?.kind !== 'block') {
      if (block) this.refuse(key, say('config:value.pairs', { key }));
      return {};
    }
    const pairs = [...block.fields].flatMap(([name, { line, value }]): [string, string][] => {
      if (!PAIRS[key].name.test(name)) {
        this.problems.error(line, key, say('config:value.pairName', { key }));
      } else if (value.kind !== 'text') {
        this.problems.error(line, key, say('config:value.single', { key: `${key}.${name}` }));
      } else if (value.text !== '' || !value.bare) {
        const text = this.read(key, value);
        if (PAIRS[key].value.test(text.trim())) return [[name, key === 'headers' ? text.trim() : text]];
        this.problems.error(line, key, say('config:value.pairValue', { key: `${key}.${name}` }));
      }
      return [];
    });
    return Object.fromEntries(pairs);
  }

  private items(key: ConfigKey, list: List | Block): string[] {
    if (list.kind === 'block') {
      this.refuse(key, say('config:value.list', { key }));
      return [];
    }
    return list.items.flatMap((item: Tree) => {
      if (item.kind === 'text') return item.bare && item.text === '' ? [] : [this.read(key, item)];
      this.problems.error(item.line, key, say('config:value.item', { key }));
      return [];
    });
  }

  private convert<Value>(
    key: ConfigKey,
    read: (value: Text) => Value | undefined,
    complain: () => Message,
  ): Value | undefined {
    const value = this.scalar(key);
    if (!value || (!this.expand && hasVariable(value.text))) return undefined;
    const converted = read(value);
    if (converted === undefined) this.refuse(key, complain());
    return converted;
  }

  private scalar(key: ConfigKey): Text | undefined {
    const value = this.field(key)?.value;
    if (value?.kind === 'text') return { ...value, text: this.read(key, value) };
    if (value) this.refuse(key, say('config:value.single', { key }));
    return undefined;
  }

  private read(key: ConfigKey, { text, line, bare, folded }: Text): string {
    if (bare && /^[“”‘’„]|[“”]$/.test(text)) {
      this.problems.error(line, key, say('config:value.curlyQuotes', { key }));
    } else if (folded && text.includes(' - ')) {
      this.problems.error(line, key, say('config:indent.folded', { key }));
    }
    // An argument may be a script, whose own shell understands these.
    if (key !== 'args' && hasForeignVariable(text))
      this.problems.warn(line, key, say('config:variable.foreign', { key }));
    return this.expand ? this.expand(text, key, line) : text;
  }

  private refuse(key: ConfigKey, message: Message): void {
    this.problems.error(this.field(key)?.line ?? this.entry.line, key, message);
  }
}
