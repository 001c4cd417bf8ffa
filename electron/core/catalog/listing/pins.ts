import type { HeldTool, ToolChanges, ToolDefinition } from '#shared/catalog';
import { byIdentity } from '#core/base/memo';
import { diffTools, pinOf } from './changes';

export interface PinRecord {
  /** The tools as last seen, or `null` before the first list. */
  seen: ToolDefinition[] | null;
  /** Each tool that waits for approval, with the version that was approved before it. */
  held: { name: string; approved: ToolDefinition | null }[];
  /** Tools whose calls the user has allowed for good. */
  allowed: string[];
  /** Versions that only some instance has shown, and that the user has approved or allowed for good. */
  otherVersions: { approved: ToolDefinition[]; allowed: ToolDefinition[] };
}

export const NO_PINS: PinRecord = {
  seen: null,
  held: [],
  allowed: [],
  otherVersions: { approved: [], allowed: [] },
};

/** The same approvals and holds, with each definition rewritten. */
export function mapPinned(record: PinRecord, change: (tool: ToolDefinition) => ToolDefinition): PinRecord {
  const { seen, held, allowed, otherVersions: others } = record;
  return {
    seen: seen && seen.map(change),
    held: held.map(({ name, approved }) => ({ name, approved: approved && change(approved) })),
    allowed,
    otherVersions: { approved: others.approved.map(change), allowed: others.allowed.map(change) },
  };
}

const byPin = (tools: ToolDefinition[]): Map<string, ToolDefinition> =>
  new Map(tools.map((tool) => [pinOf(tool), tool]));
const byName = byIdentity((tools: ToolDefinition[]) => new Map(tools.map((tool) => [tool.name, tool])));

/** What the user has seen and approved of one server's tools. An approval ends when its tool changes. */
export class Pins {
  private seen: ToolDefinition[] | null;
  private readonly approvedBefore: Map<string, ToolDefinition | null>;
  private readonly allowed: Set<string>;
  private readonly otherApproved: Map<string, ToolDefinition>;
  private readonly otherAllowed: Map<string, ToolDefinition>;

  constructor({ seen, held, allowed, otherVersions }: PinRecord = NO_PINS) {
    this.seen = seen;
    this.approvedBefore = new Map(held.map(({ name, approved }) => [name, approved]));
    this.allowed = new Set(allowed);
    this.otherApproved = byPin(otherVersions.approved);
    this.otherAllowed = byPin(otherVersions.allowed);
  }

  get record(): PinRecord {
    const held = [...this.approvedBefore].map(([name, approved]) => ({ name, approved }));
    const otherVersions = {
      approved: [...this.otherApproved.values()],
      allowed: [...this.otherAllowed.values()],
    };
    return { seen: this.seen, held, allowed: [...this.allowed], otherVersions };
  }

  get allowedNames(): string[] {
    return [...new Set([...this.allowed, ...[...this.otherAllowed.values()].map(({ name }) => name)])];
  }

  /** Those of some instance's tools that the user has not approved as they are. */
  heldAmong(tools: ToolDefinition[]): HeldTool[] {
    const { seen } = this;
    if (!seen) return [];
    return tools.flatMap((after) => {
      const { name } = after;
      const before = (this.approvedBefore.has(name) ? this.approvedBefore : byName(seen)).get(name) ?? null;
      if (before === after) return [];
      const pin = pinOf(after);
      return (before && pinOf(before) === pin) || this.otherApproved.has(pin) ? [] : [{ before, after, pin }];
    });
  }

  approve(tool: ToolDefinition): void {
    if (this.isAsSeen(tool)) this.approvedBefore.delete(tool.name);
    else this.otherApproved.set(pinOf(tool), tool);
  }

  allows(tool: ToolDefinition): boolean {
    return (this.allowed.has(tool.name) && this.isAsSeen(tool)) || this.otherAllowed.has(pinOf(tool));
  }

  allow(tool: ToolDefinition): void {
    if (this.isAsSeen(tool)) this.allowed.add(tool.name);
    else this.otherAllowed.set(pinOf(tool), tool);
  }

  askAgain(name: string): void {
    this.allowed.delete(name);
    for (const [pin, tool] of this.otherAllowed) if (tool.name === name) this.otherAllowed.delete(pin);
  }

  /** Counts these as having been in the last list. */
  presume(tools: ToolDefinition[]): void {
    this.seen &&= [...this.seen, ...tools];
  }

  /** Takes a new list, and returns how it differs from the last. The first list counts as approved. */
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

  private isAsSeen(tool: ToolDefinition): boolean {
    const seen = this.seen && byName(this.seen).get(tool.name);
    return Boolean(seen && pinOf(seen) === pinOf(tool));
  }

  private hold(before: ToolDefinition | null, after: ToolDefinition): void {
    const earlier = this.approvedBefore.get(after.name);
    const approved = earlier === undefined ? before : earlier;
    const pin = pinOf(after);
    if ((approved && pinOf(approved) === pin) || this.otherApproved.has(pin))
      this.approvedBefore.delete(after.name);
    else this.approvedBefore.set(after.name, approved);
  }
}
