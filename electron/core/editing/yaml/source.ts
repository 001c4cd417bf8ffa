import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import { parseYaml } from '#core/config/yaml-tree';
import { isMapReading, Literal, type Path, type Reading, type ReadingMap, textOf } from './reading';
import { looksTyped } from './scalars';
import { isBlank, isMergeKey, type Slot, slotOfPair } from './slots';

/** The text is not YAML that an edit can rely on. */
export class UnsplicableError extends Error {}

export function unlessUnsplicable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof UnsplicableError) return undefined;
    throw error;
  }
}

/** One text, parsed: what it says and where it says it. */
export class YamlSource {
  readonly root: ParsedNode | null;
  readonly reading: Reading;
  /** For each anchored node, the aliases that use it, in the order of the file. */
  readonly aliases = new Map<ParsedNode, Alias.Parsed[]>();
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #readings = new Map<ParsedNode, Reading>();

  constructor(readonly text: string) {
    const { documents } = parseYaml(text);
    // `yaml` does not take a lone CR for a line break, so its ranges would not be the file's.
    if (documents.some(({ errors }) => errors.length > 0) || /\r(?!\n)/.test(text))
      throw new UnsplicableError();
    this.root = documents.find(({ contents }) => contents && !isBlank(contents))?.contents ?? null;
    this.reading = this.read(this.root);
  }

  read(node: ParsedNode | null): Reading {
    if (!node) return null;
    if (!this.#readings.has(node)) this.#readings.set(node, this.#interpret(node));
    return this.#readings.get(node) ?? null;
  }

  /** The slots of `map` that write `name`. Of several, the last counts. */
  named(map: YAMLMap.Parsed, name: string): Slot[] {
    return map.items
      .filter(({ key }) => !isMergeKey(key) && textOf(this.read(key)) === name)
      .map((pair) => slotOfPair(this.text, pair));
  }

  /** The slot that writes `path` in place, without going through an alias or a merge. */
  slotAt(path: Path): Slot | undefined {
    const name = path.at(-1);
    const map = this.mapAt(path.slice(0, -1));
    return map && name !== undefined ? this.named(map, name).at(-1) : undefined;
  }

  mapAt(path: Path): YAMLMap.Parsed | undefined {
    const node = path.length === 0 ? this.root : this.slotAt(path)?.value;
    return isMap(node) ? node : undefined;
  }

  /** What `map` takes from its `<<` keys: within one the first source wins, and among several the last. */
  inherited(map: YAMLMap.Parsed): ReadingMap {
    const sources = map.items
      .filter(({ key }) => isMergeKey(key))
      .flatMap(({ value }) => [this.read(value)].flat().reverse());
    return new Map(sources.filter(isMapReading).flatMap((source) => [...source]));
  }

  #interpret(node: ParsedNode): Reading {
    if (isAlias(node)) return this.#follow(node);
    if (node.anchor) this.#anchors.set(node.anchor, node);
    if (isSeq(node)) return node.items.map((item) => this.read(item));
    if (isScalar(node)) {
      if (node.type !== 'PLAIN' || node.tag?.endsWith(':str') || !looksTyped(node.source)) return node.source;
      return /^(~|null|Null|NULL)?$/.test(node.source) ? null : new Literal(node.source);
    }
    const own = node.items.flatMap(({ key, value }): [string, Reading][] => {
      const pair: [string, Reading] = [
        textOf(this.read(key)) ?? this.text.slice(key.range[0], key.range[1]),
        this.read(value),
      ];
      return isMergeKey(key) ? [] : [pair];
    });
    return new Map([...this.inherited(node), ...own]);
  }

  #follow(alias: Alias.Parsed): Reading {
    const target = this.#anchors.get(alias.source);
    // A target that has no reading yet contains this alias.
    if (!target || !this.#readings.has(target)) throw new UnsplicableError();
    const uses = this.aliases.get(target) ?? [];
    uses.push(alias);
    this.aliases.set(target, uses);
    return this.read(target);
  }
}
