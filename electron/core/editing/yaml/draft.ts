import { isAlias, isMap, isScalar, isSeq, Scalar, type YAMLMap } from 'yaml';
import { diffArrays } from 'diff';
import { handOverAnchor, slotsWithin } from './anchors';
import { clearInBlock, insertInBlock, removeFromBlock, replaceInBlock } from './block';
import { insertInFlow, removeFromFlow, replaceInFlow, spreadBeside } from './flow';
import { isMapReading, keysOf, type Path, readAt, type Reading, same } from './reading';
import { SERVERS_KEY } from '#core/config/layout';
import { renderString } from './scalars';
import { type YamlCollection, isMergeKey, type Slot, slotsOf } from './slots';
import { YamlSource, UnsplicableError } from './source';
import { applySplices, indentAt, insertion, nextLine, type Splice } from './splice';
import { quotingOf, renderInline, renderKey, renderPair, type Style } from './style';

const parentOf = (path: Path): Path => path.slice(0, -1);
const lastOf = (path: Path): string => path.at(-1) ?? '';

/** Past this many differences, a list is rewritten rather than compared item by item. */
const MOST_LIST_CHANGES = 2000;

/** A text under edit. Each splice parses it again, so slots are always looked up afresh, by path. */
export class YamlDraft {
  constructor(
    public source: YamlSource,
    private readonly style: Style,
    /** Whether to move anchors that others use out of the way of the edit. */
    private readonly movesAnchors: boolean,
  ) {}

  /** Makes `path` read as `value`, touching only the parts that differ. */
  set(path: Path, value: Reading): void {
    const current = readAt(this.source.reading, path);
    this.#own(parentOf(path));
    const node = this.source.slotAt(path)?.value;
    const mapInPlace = isAlias(node) || (isMap(node) && node.items.length > 0);
    if (mapInPlace && isMapReading(current) && isMapReading(value)) {
      // New keys first, so that the map is never empty on the way.
      for (const key of keysOf(value, current)) {
        const wanted = readAt(value, [key]);
        if (same(readAt(current, [key]), wanted)) continue;
        if (wanted === null) this.unset([...path, key]);
        else this.set([...path, key], wanted);
      }
    } else if (isSeq(node) && Array.isArray(current) && Array.isArray(value) && value.length > 0) {
      this.#setItems(path, current, value);
    } else {
      this.#put(path, value);
    }
  }

  unset(path: Path): void {
    const parent = parentOf(path);
    const name = lastOf(path);
    this.#own(parent);
    // `key: null` would keep the merge, but Hermes does not take a null for a missing key.
    if (this.source.inherited(this.#map(parent)).has(name)) this.#spellOutMerges(parent);
    this.#removeAll(parent, (map) => this.source.named(map, name));
  }

  rename(path: Path, to: string): void {
    const parent = parentOf(path);
    this.unset([...parent, to]);
    if (this.source.inherited(this.#map(parent)).has(lastOf(path))) this.#spellOutMerges(parent);
    const map = this.#map(parent);
    // An ignored duplicate is renamed too, or it would come back under the old name.
    const keys = this.source.named(map, lastOf(path)).flatMap(({ key }) => key ?? []);
    this.#splice(
      keys.map((key) => ({
        start: key.range[0],
        end: key.range[1],
        text: renderString(to, map.flow === true, isScalar(key) ? key.type : Scalar.PLAIN),
      })),
    );
  }

  /** Writes keys that the map at `path` does not have yet, all in one splice. */
  append(path: Path, pairs: [string, Reading][]): void {
    const {
      style,
      source: { text },
    } = this;
    const map = this.#map(path);
    const slots = slotsOf(text, map);
    if (map.flow) {
      const placement = { inFlow: true, spreadFrom: spreadBeside(text, style, slots.at(-1)) };
      const items = pairs.map(
        ([name, value]) => `${renderKey(name, style, true)}: ${renderInline(value, style, placement)}`,
      );
      this.#splice(insertInFlow(text, style, map, slots.length, items));
    } else {
      const render = (indent: string): string =>
        pairs.map(([name, value]) => renderPair(name, value, style, indent)).join('');
      this.#splice(insertInBlock(text, slots, slots.length, render));
    }
  }

  #splice(splices: Splice[]): void {
    if (splices.length > 0) this.source = new YamlSource(applySplices(this.source.text, splices));
  }

  #map(path: Path): YAMLMap.Parsed {
    const map = this.source.mapAt(path);
    if (!map) throw new UnsplicableError();
    return map;
  }

  #release(find: () => Slot[]): void {
    while (this.movesAnchors) {
      const slot = find().find(({ value }) => value && this.source.aliases.has(value));
      const splices = slot ? handOverAnchor(this.source, this.style, slot) : [];
      if (splices.length === 0) return;
      this.#splice(splices);
    }
  }

  #releaseWithin(find: () => (Slot | undefined)[]): void {
    this.#release(() => find().flatMap((slot) => (slot ? slotsWithin(this.source.text, slot) : [])));
  }

  /** Makes the map at `path` one that is written there and that nothing else reads. */
  #own(path: Path): void {
    if (path.length === 0) return;
    this.#own(parentOf(path));
    this.#release(() => [this.source.slotAt(path) ?? []].flat());
    const slot = this.source.slotAt(path);
    // A merge is shallow, so overriding one key of an inherited map takes a copy of the rest.
    if (!slot) {
      this.#put(path, readAt(this.source.reading, path));
      return;
    }
    if (!isAlias(slot.value)) return;
    const { text } = this.source;
    const { style } = this;
    const merge = `<<: *${slot.value.source}`;
    const line = indentAt(text, slot.start) + style.step + merge + style.lineBreak;
    this.#splice(
      this.#map(parentOf(path)).flow
        ? [{ start: slot.value.range[0], end: slot.end, text: `{${merge}}` }]
        : [...clearInBlock(text, slot), insertion(nextLine(text, slot.end), line)],
    );
  }

  /** Writes `value` whole, over the key's value or as a new key. */
  #put(path: Path, value: Reading): void {
    this.#releaseWithin(() => [this.source.slotAt(path)]);
    const parent = parentOf(path);
    const slot = this.source.slotAt(path);
    const replace = this.#map(parent).flow ? replaceInFlow : replaceInBlock;
    if (slot) this.#splice(replace(this.source.text, this.style, slot, value));
    else this.append(parent, [[lastOf(path), value]]);
  }

  #spellOutMerges(path: Path): void {
    const inherited = [...this.source.inherited(this.#map(path))];
    const unwritten = inherited.filter(([name]) => !this.source.slotAt([...path, name]));
    if (unwritten.length > 0) this.append(path, unwritten);
    this.#removeAll(path, (map) => slotsOf(this.source.text, map).filter(({ key }) => isMergeKey(key)));
  }

  #removeAll(path: Path, find: (map: YAMLMap.Parsed) => Slot[]): void {
    this.#releaseWithin(() => find(this.#map(path)));
    for (let left = find(this.#map(path)).length; left > 0; left--) {
      const map = this.#map(path);
      const splices = this.#removal(map, find(map).slice(-1));
      const slot = this.source.slotAt(path);
      if (slot && !map.flow && map.items.length === 1 && !this.#mayBeBare(path)) {
        splices.push(insertion(slot.headEnd, ' {}'));
      }
      this.#splice(splices);
    }
  }

  /** Whether an emptied map can do without `{}`. A key with no value would drop an entry, or uncover a duplicate. */
  #mayBeBare(path: Path): boolean {
    return path.length === 1 && this.source.named(this.#map([]), SERVERS_KEY).length === 1;
  }

  #removal(collection: YamlCollection, run: Slot[]): Splice[] {
    const { text } = this.source;
    const [first, last] = [run[0], run.at(-1)];
    if (!collection.flow) return run.map((slot) => removeFromBlock(text, slot));
    return first && last ? removeFromFlow(text, collection, first.start, last.end) : [];
  }

  #setItems(path: Path, current: Reading[], wanted: Reading[]): void {
    const changes = diffArrays(current, wanted, { comparator: same, maxEditLength: MOST_LIST_CHANGES });
    if (!changes) {
      this.#put(path, wanted);
      return;
    }
    this.#releaseWithin(() => [this.source.slotAt(path)]);
    let index = 0;
    let surplus = 0;
    // Each run of removals comes just before the additions that take its place.
    for (const { added, removed, value: items } of changes) {
      if (removed) {
        surplus = items.length;
        continue;
      }
      this.#replaceItems(path, index, surplus, added ? items : []);
      index += items.length;
      surplus = 0;
    }
    this.#replaceItems(path, index, surplus, []);
  }

  #replaceItems(path: Path, index: number, count: number, items: Reading[]): void {
    const { style } = this;
    const overwritten = Math.min(count, items.length);
    const inList = (change: (text: string, list: YamlCollection, slots: Slot[]) => Splice[]): void => {
      const list = this.source.slotAt(path)?.value;
      if (!isSeq(list)) throw new UnsplicableError();
      this.#splice(change(this.source.text, list, slotsOf(this.source.text, list)));
    };
    inList((text, list, slots) =>
      slots
        .slice(index, index + overwritten)
        .flatMap((slot, at) =>
          (list.flow ? replaceInFlow : replaceInBlock)(text, style, slot, items[at] ?? null),
        ),
    );
    inList((text, list, slots) => {
      if (items.length <= count) return this.#removal(list, slots.slice(index + overwritten, index + count));
      const placement = { inFlow: list.flow === true, quoting: isSeq(list) ? quotingOf(list) : undefined };
      const rest = items.slice(overwritten).map((item) => renderInline(item, style, placement));
      if (list.flow) return insertInFlow(text, style, list, index + overwritten, rest);
      return insertInBlock(text, slots, index + overwritten, (indent) =>
        rest.map((item) => `${indent}- ${item}${style.lineBreak}`).join(''),
      );
    });
  }
}
