/**
 * A set for what is added and removed at every call, oldest first.
 *
 * In V8 each outgrown table of a `Set` or `Map` points to the next and keeps its entries. Once one of them has reached
 * the old heap, every later call is kept until a full collection, which under load costs 40 MB and a fifth of the time.
 */
export class InFlight<Item> implements Iterable<Item> {
  private readonly items: Item[] = [];

  get size(): number {
    return this.items.length;
  }

  get oldest(): Item | undefined {
    return this.items[0];
  }

  add(item: Item): void {
    this.items.push(item);
  }

  has(item: Item): boolean {
    return this.items.includes(item);
  }

  find(matches: (item: Item) => boolean): Item | undefined {
    return this.items.find(matches);
  }

  delete(item: Item): boolean {
    const index = this.items.indexOf(item);
    if (index !== -1) this.items.splice(index, 1);
    return index !== -1;
  }

  /** Over a copy, so that the loop may remove items. */
  [Symbol.iterator](): Iterator<Item> {
    return this.items.slice().values();
  }
}
