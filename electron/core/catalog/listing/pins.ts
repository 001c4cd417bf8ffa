import type { HeldTool, ToolChanges, ToolDefinition } from '#shared/catalog';
import { diffTools, pinOf } from './changes';

export interface PinRecord {
  /** The tools as last seen, or `null` before the first list. */
  seen: ToolDefinition[] | null;
  /** Each tool that waits for approval, with the version that was approved before it. */
  held: { name: string; approved: ToolDefinition | null }[];
  /** Tools whose calls the user has allowed for good. */
  allowed: string[];
}

/** What the user has seen and approved of one server's tools. An approval ends when its tool changes. */
export class Pins {
  private seen: ToolDefinition[] | null;
  private readonly approvedBefore: Map<string, ToolDefinition | null>;
  readonly allowed: Set<string>;

  constructor({ seen, held, allowed }: PinRecord = { seen: null, held: [], allowed: [] }) {
    this.seen = seen;
    this.approvedBefore = new Map(held.map(({ name, approved }) => [name, approved]));
    this.allowed = new Set(allowed);
  }

  get record(): PinRecord {
    const held = [...this.approvedBefore].map(([name, approved]) => ({ name, approved }));
    return { seen: this.seen, held, allowed: [...this.allowed] };
  }

  get heldNames(): Set<string> {
    return new Set(this.approvedBefore.keys());
  }

  get held(): HeldTool[] {
    return (this.seen ?? []).flatMap((after) => {
      const before = this.approvedBefore.get(after.name);
      return before === undefined ? [] : [{ before, after, pin: pinOf(after) }];
    });
  }

  /** Takes a new list, and answers how it differs from the last. The first list counts as approved. */
  observe(tools: ToolDefinition[], holds: boolean): ToolChanges | null {
    const changes = this.seen && diffTools(this.seen, tools);
    this.seen = tools;
    if (!changes) return null;
    for (const { name } of changes.removed) {
      this.allowed.delete(name);
      this.approvedBefore.delete(name);
    }
    for (const { before, after } of [
      ...changes.added.map((after) => ({ before: null, after })),
      ...changes.changed,
    ]) {
      this.allowed.delete(after.name);
      if (holds) this.hold(before, after);
    }
    return changes;
  }

  release(name: string): void {
    this.approvedBefore.delete(name);
  }

  private hold(before: ToolDefinition | null, after: ToolDefinition): void {
    const earlier = this.approvedBefore.get(after.name);
    const approved = earlier === undefined ? before : earlier;
    if (approved && pinOf(approved) === pinOf(after)) this.release(after.name);
    else this.approvedBefore.set(after.name, approved);
  }
}
