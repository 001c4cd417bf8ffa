import {
  CONFIG_KEYS,
  KEY_NAMES,
  OTHER_KEYS,
  type ConfigKey,
  type KeySpec,
  type KeyValues,
  type ServerKind,
} from '#shared/config-keys';
import { isObject, type JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import { withLongNames } from './built-in-variables';
import { readTextList } from './json-tree';
import type { Problems } from './problems';
import { readSandbox } from './sandbox-rules';
import { flagOf, isWebAddress, meaningOf, numberOf } from './scalars';
import { splitWords } from './shell-words';
import { fieldsOf, type Block, type Field, type List, type Text, type Tree } from './tree';
import { hasForeignVariable, hasVariable } from './variables';

/** What becomes of the variables in a value, which stands at `key` and `line`. */
export type Expand = (text: string, key: ConfigKey, line: number) => string;

const PAIRS = {
  variables: { name: /^[^=\0]+$/, value: /^[^\0]*$/ },
  headers: { name: /^[\w!#$%&'*+.^`|~-]+$/, value: /^[\t\x20-\x7e\x80-\xff]*$/ },
};

type SpecOf<Kind> = KeySpec & { kind: Kind };

/** Reads each kind of key from one entry. A bad value is reported, and reads as the default. */
export class EntryValues {
  /** By dotted key. An entry sets few of the keys that are asked for, so its own are listed once. */
  private readonly fields = new Map<string, Field>();
  private passphraseItem?: Text;

  constructor(
    private readonly entry: Block,
    private readonly problems: Problems,
    /** If this is missing, values that hold a variable are not validated. */
    private readonly expand: Expand | undefined,
    /** Is shown each text that is read, as it is written. */
    private readonly onText: (text: string) => void,
  ) {
    for (const [key, field] of fieldsOf(entry)) {
      if (!key.includes('.')) this.fields.set(key, field);
      for (const [name, inner] of fieldsOf(field.value)) this.fields.set(`${key}.${name}`, inner);
    }
    for (const [other, key] of OTHER_KEYS) {
      const field = this.fields.get(other);
      if (key && field && !this.fields.has(key)) this.fields.set(key, field);
    }
    this.splitCertificateList();
  }

  /** The third item of a `client_cert` that is a list. */
  passphrase(): string | null {
    return this.passphraseItem ? this.read('client_cert', this.passphraseItem) : null;
  }

  /** `client_cert` may be `[certificate, key]` or `[certificate, key, passphrase]`. */
  private splitCertificateList(): void {
    const field = this.fields.get('client_cert');
    if (field?.value.kind !== 'list') return;
    const { items } = field.value;
    const [certificate, key, passphrase] = items.filter((item) => item.kind === 'text');
    const isWhole = items.length === (passphrase ? 3 : 2) && !this.fields.has('client_key');
    if (!certificate || !key || !isWhole) {
      this.refuse('client_cert', say('config:value.certificateList'));
      this.fields.delete('client_cert');
      return;
    }
    this.fields.set('client_cert', { ...field, value: certificate });
    this.fields.set('client_key', { ...field, value: key });
    this.passphraseItem = passphrase;
  }

  field(key: ConfigKey): Field | undefined {
    return this.fields.get(key);
  }

  /** Every key of one side. The table gives both the type and the way to read each. */
  all<Wanted extends ServerKind>(side: Wanted): KeyValues<Wanted>;
  all(side: ServerKind): JsonObject {
    const values: JsonObject = {};
    for (const key of KEY_NAMES) {
      const { only }: KeySpec = CONFIG_KEYS[key];
      if ((only ?? 'both') !== side) continue;
      const [name = key, child] = key.split('.');
      const siblings = values[name];
      values[name] = child ? { ...(isObject(siblings) && siblings), [child]: this.one(key) } : this.one(key);
    }
    return values;
  }

  private one(key: ConfigKey): unknown {
    const spec: KeySpec = CONFIG_KEYS[key];
    switch (spec.kind) {
      case 'flag':
        return this.flag(key) ?? spec.default;
      case 'text':
        return this.text(key);
      case 'url':
        return this.url(key);
      case 'flag-or-path':
        return this.flagOrPath(key) ?? spec.default;
      case 'seconds':
      case 'integer':
        return this.number(key, spec);
      case 'choice':
        return this.choice(key, spec) ?? spec.default;
      case 'names':
        return this.names(key) ?? (spec.emptyIfUnset ? [] : null);
      case 'arguments':
        return this.arguments(key);
      case 'variables':
      case 'headers':
        return this.pairs(key, spec.kind);
      case 'rules':
        return readSandbox(this.entry.fields.get(key), (text) => this.read(key, text), this.problems);
    }
  }

  private text(key: ConfigKey): string | null {
    const text = this.scalar(key)?.text;
    return text?.trim() ? text : null;
  }

  private url(key: ConfigKey): string | null {
    const value = this.scalar(key);
    const url = value?.text.trim();
    if (!value || !url) return null;
    if (!hasVariable(url) && !isWebAddress(url)) this.refuse(key, say('config:value.url', { key }));
    return url;
  }

  private flag(key: ConfigKey): boolean | undefined {
    return this.convert(
      key,
      ({ text }) => flagOf(text),
      () => say('config:value.flag', { key }),
    );
  }

  private flagOrPath(key: ConfigKey): boolean | string | undefined {
    const text = this.scalar(key)?.text;
    return text ? (flagOf(text) ?? text) : undefined;
  }

  private number(key: ConfigKey, spec: SpecOf<'seconds' | 'integer'>): number | null {
    const { kind, min, max } = spec;
    const read = (value: Text): number | undefined => {
      const number = numberOf(value) ?? NaN;
      return number >= min && number <= max && (kind === 'seconds' || number % 1 === 0) ? number : undefined;
    };
    const range = kind === 'integer' && max === Number.MAX_SAFE_INTEGER ? 'count' : kind;
    const complain = (): Message => say(`config:value.${range}`, { key, min, max });
    const number = this.convert(key, read, complain) ?? spec.default;
    // A limit that is off unless it is set is also turned off by 0.
    return number === 0 && spec.default === null ? null : number;
  }

  private choice(key: ConfigKey, spec: SpecOf<'choice'>): string | null | undefined {
    const { otherwise } = spec;
    const complaint = (): Message => say('config:value.choice', { key, choices: spec.choices.join(', ') });
    const read = ({ text, line }: Text): string | null | undefined => {
      const meant = meaningOf(text, spec);
      if (meant !== undefined || otherwise === undefined) return meant;
      const effect = otherwise
        ? say('config:value.takenAs', { choice: otherwise })
        : say('config:value.ignored');
      this.problems.warn(line, key, say('config:value.lenient', { complaint: complaint(), effect }));
      return otherwise;
    };
    return this.convert(key, read, complaint);
  }

  private names(key: ConfigKey): string[] | null {
    const value = this.field(key)?.value;
    if (!value) return null;
    if (value.kind !== 'text') return this.items(key, value);
    if (value.text.includes(',') && !value.text.includes('{')) {
      this.problems.warn(value.line, key, say('config:value.commas', { key }));
    }
    return value.text === '' ? null : [this.read(key, value)];
  }

  private arguments(key: ConfigKey): string[] {
    const field = this.field(key);
    if (!field) return [];
    const { line, value } = field;
    if (value.kind !== 'text') return this.items(key, value);
    const words = /^\s*\[/.test(value.text) ? readTextList(value.text) : splitWords(value.text);
    if (words) this.problems.warn(line, key, say('config:value.argsAsText'));
    else this.refuse(key, say('config:value.argsUnreadable'));
    return (words ?? []).map((text) => this.read(key, { ...value, text }));
  }

  private pairs(key: ConfigKey, kind: keyof typeof PAIRS): Record<string, string> {
    const block = this.field(key)?.value;
    if (block?.kind !== 'block') {
      if (block) this.refuse(key, say('config:value.pairs', { key }));
      return {};
    }
    const pairs = [...block.fields].flatMap(([name, { line, value }]): [string, string][] => {
      if (!PAIRS[kind].name.test(name)) {
        this.problems.error(line, key, say('config:value.pairName', { key }));
      } else if (value.kind !== 'text') {
        this.problems.error(line, key, say('config:value.single', { key: `${key}.${name}` }));
      } else if (value.text !== '' || !value.bare) {
        const text = this.read(key, value);
        if (PAIRS[kind].value.test(text.trim())) return [[name, kind === 'headers' ? text.trim() : text]];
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

  private read(key: ConfigKey, { text: typed, line, bare, folded }: Text): string {
    const text = withLongNames(typed);
    if (bare && /^[“”‘’„]|[“”]$/.test(text)) {
      this.problems.error(line, key, say('config:value.curlyQuotes', { key }));
    } else if (folded && text.includes(' - ')) {
      this.problems.error(line, key, say('config:indent.folded', { key }));
    }
    // An argument may be a script, whose own shell understands these.
    if (key !== 'args' && hasForeignVariable(text))
      this.problems.warn(line, key, say('config:variable.foreign', { key }));
    this.onText(text);
    return this.expand ? this.expand(text, key, line) : text;
  }

  private refuse(key: ConfigKey, message: Message): void {
    this.problems.error(this.field(key)?.line ?? this.entry.line, key, message);
  }
}
