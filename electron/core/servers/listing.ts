import { isDeepStrictEqual } from 'node:util';
import type { ActivityDetail, RefreshReason } from '#shared/activity';
import type { HeldTool, Offering, ToolChanges, ToolDefinition } from '#shared/catalog';
import type { ServerPolicy } from '#shared/config';
import type { JsonObject } from '#shared/json';
import type { Cancel, Clock } from '#core/base/clock';
import { byIdentity } from '#core/base/memo';
import { diffTools } from '#core/catalog/listing/changes';
import { conceal } from '#core/catalog/listing/conceal';
import type { ListNote } from '#core/catalog/listing/discover';
import { mapPinned, NO_PINS, Pins } from '#core/catalog/listing/pins';
import { sourceOf, type ListingFile, type Variant } from '#core/catalog/listing/stored-listing';
import { scanTool } from '#core/catalog/scan/scan';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Scrubber } from '#core/secrets/scrubber';
import { INSTRUCTIONS, instructionsAsTool, pinnable } from '#core/catalog/instructions';

/** A first list is scanned and stored this much later, as agents are waiting for it and for other servers'. */
const FIRST_FILING_MS = 1000;
const MOST_VARIANTS = 20;
const NOTHING: Offering = { capabilities: {}, tools: [], resources: [], templates: [], prompts: [] };

export interface ListingOptions {
  clock: Clock;
  file: ListingFile;
  scrubber: Scrubber;
  entry: () => ServerEntry;
  /** Whether the stored lists may stand in for the server's until it connects. */
  restores: boolean;
  record: (detail: ActivityDetail) => void;
  onChange: () => void;
}

/** Whom a stored list was listed for. */
export type Audience = Omit<Variant, 'offering'>;

const holdsChanges = ({ trust, on_tool_change }: ServerPolicy): boolean =>
  trust === 'untrusted' || on_tool_change === 'hold';

const isFor =
  (audience: Audience) =>
  (variant: Variant): boolean =>
    variant.project === audience.project && variant.agent === audience.agent;

/**
 * What is known of a server's lists apart from any running instance: its usual offering, the pins that bind
 * every instance, and the variants that it has shown to some projects and agents. It outlives restarts.
 */
export class Listing {
  readonly pins: Pins;
  offering: Offering | null = null;
  notes: ListNote[] = [];
  /** The offering is from an earlier run, and the server has not confirmed it yet. */
  isRestored = false;
  /** The entry ran as it is written now, before risky commands were held. */
  readonly ranBeforeHolds: boolean = false;
  /** Release 1 passed instructions on without pinning them, so the first that are seen count as approved. */
  private hasUnseenInstructions = false;
  private source = '';
  private storable: Offering | undefined;
  /** Oldest first. */
  private variants: Variant[] = [];
  private unscanned: ToolDefinition[] = [];
  private cancelFiling: Cancel | undefined;

  constructor(private readonly options: ListingOptions) {
    const stored = options.file.load();
    if (stored === 'lost') {
      // Nothing shows any more what was approved, so where changes are held, every tool is new.
      this.pins = new Pins({ ...NO_PINS, seen: holdsChanges(options.entry().config) ? [] : null });
      this.storable = NOTHING;
      this.file();
      return;
    }
    // A value may have become a known secret since the pins were stored, which is no change of a tool.
    this.pins = new Pins(stored && mapPinned(stored.pins, (tool) => this.asPinned(tool)));
    if (!stored?.pins.seen) return;
    this.storable = {
      ...stored.offering,
      tools: stored.pins.seen.filter(({ name }) => name !== INSTRUCTIONS),
    };
    this.hasUnseenInstructions = stored.hasUnseenInstructions === true;
    this.source = stored.source;
    this.variants = stored.variants;
    this.ranBeforeHolds = stored.predatesHolds === true && this.source === sourceOfEntry(options.entry());
    if (options.restores) this.restore();
  }

  /** Lets the stored lists stand in for the usual ones, if none are known yet and they are of this entry. */
  restore(): void {
    if (this.offering || !this.storable || this.source !== sourceOfEntry(this.options.entry())) return;
    this.offering = this.storable;
    this.isRestored = true;
  }

  /** Whether the offering came from the command or URL that the entry has now. */
  get fitsEntry(): boolean {
    return this.offering !== null && this.source === sourceOfEntry(this.options.entry());
  }

  /** Takes the server's usual lists. Without a `reason`, the change has been recorded already. */
  replace(offering: Offering, notes: ListNote[], reason: RefreshReason | null): void {
    const { clock, entry, onChange } = this.options;
    this.presumeInstructions(offering);
    const wasOffline = this.isRestored || !this.offering;
    // Some servers announce changes all the time, and each real one makes every agent's lists anew.
    if (!wasOffline && this.fitsEntry && isDeepStrictEqual([offering, notes], [this.offering, this.notes]))
      return;
    const isFirst = this.pins.record.seen === null;
    const source = sourceOfEntry(entry());
    if (source !== this.source) this.variants = [];
    this.storable = this.concealed(offering);
    const changes = this.pins.observe(pinnable(this.storable), holdsChanges(entry().config));
    this.offering = offering;
    this.notes = notes;
    this.source = source;
    this.isRestored = false;
    if (changes && reason) this.recordChanges(changes, wasOffline ? 'while-closed' : reason);
    if (isFirst) {
      this.unscanned = pinnable(this.storable);
      this.cancelFiling = clock.after(FIRST_FILING_MS, () => this.file());
    } else this.file();
    onChange();
  }

  /** Adds to release 1's lists the instructions that any instance shows first. Returns whether it did. */
  presumeInstructions(shown: Offering): boolean {
    if (!this.hasUnseenInstructions || !this.storable) return false;
    this.hasUnseenInstructions = false;
    const { instructions } = this.concealed(shown);
    if (instructions) {
      this.storable = { ...this.storable, instructions };
      this.offering &&= this.storable;
      this.pins.presume(instructionsAsTool(this.storable));
    }
    this.file();
    return true;
  }

  /** As agents get them: without known secrets, and not while they are held. */
  instructionsIn(offering: Offering): string | undefined {
    const isHeld = this.heldIn(offering).some(({ after }) => after.name === INSTRUCTIONS);
    return isHeld ? undefined : this.concealed(offering).instructions;
  }

  /** What the server listed when it last started for this audience, if that was not the usual. */
  variantFor(audience: Audience): Offering | null {
    return (this.fitsEntry && this.variants.find(isFor(audience))?.offering) || null;
  }

  /** Remembers what a project's or a session's instance listed as it started, for the next one in its place. */
  noteStart(audience: Audience, offering: Offering, notes: ListNote[]): void {
    // Resources are mostly a project's files, which no other project is to be shown.
    if (!this.fitsEntry) this.replace({ ...offering, resources: [] }, notes, 'reconnected');
    const shown = this.concealed(offering);
    const known = this.variants.find(isFor(audience));
    if (isDeepStrictEqual(shown, known?.offering ?? this.storable)) return;
    const others = this.variants.filter((variant) => variant !== known);
    this.variants = [...others, { ...audience, offering: shown }].slice(-MOST_VARIANTS);
    this.file();
  }

  /** Makes these the usual tools if a second project lists them too, since then the server itself has changed. */
  adoptIfCommon({ project }: Audience, offering: Offering): void {
    const tools = this.pinned(offering);
    if (!this.offering || !diffTools(this.pinned(this.offering), tools)) return;
    if (
      this.variants.some((other) => other.project !== project && !diffTools(pinnable(other.offering), tools))
    )
      this.replace({ ...offering, resources: this.offering.resources }, this.notes, null);
  }

  /** Records how the tools of a project's or a session's instance have changed. */
  noteChange(project: string | null, before: Offering, after: Offering, reason: RefreshReason): void {
    const changes = diffTools(this.pinned(before), this.pinned(after));
    if (!changes) return;
    this.recordChanges(changes, reason, project);
    this.file();
  }

  /** Held only while the entry asks for it: the pins are kept, so that turning holds back on restores them. */
  heldIn(offering: Offering | null): HeldTool[] {
    return offering ? this.heldAmong(this.pinned(offering)) : [];
  }

  heldAmong(pinned: ToolDefinition[]): HeldTool[] {
    return holdsChanges(this.options.entry().config) ? this.pins.heldAmong(pinned) : [];
  }

  /** What is held in any stored list or in any of `running`, each version once. */
  heldAnywhere(running: { project: string | null; offering: Offering | null }[]): HeldTool[] {
    const lists = [{ project: null, offering: this.offering }, ...this.variants, ...running];
    const held = new Map<string, HeldTool>();
    for (const offering of new Set(lists.map((list) => list.offering))) {
      const where = lists.flatMap((list) => (list.offering === offering ? (list.project ?? []) : []));
      for (const tool of this.heldIn(offering))
        held.set(tool.pin, {
          ...tool,
          projects: [...new Set([...(held.get(tool.pin)?.projects ?? []), ...where])],
        });
    }
    return [...held.values()];
  }

  /** A tool in the form in which pins know it. */
  asPinned(tool: ToolDefinition): ToolDefinition {
    return conceal(this.options.scrubber, tool);
  }

  /** Stores and announces a change of the pins. */
  changed(): void {
    this.file();
    this.options.onChange();
  }

  saved(): Promise<void> {
    if (this.cancelFiling) this.file();
    return this.options.file.saving;
  }

  /** An offering's tools and instructions, in the form in which pins know them. */
  pinned(offering: Offering): ToolDefinition[] {
    return pinnable(this.concealed(offering));
  }

  private recordChanges(changes: ToolChanges, reason: RefreshReason, project?: string | null): void {
    this.options.record({ kind: 'refresh', reason, ...(project && { project }), ...changes });
    this.unscanned = this.unscanned.concat(
      changes.added,
      changes.changed.map(({ after }) => after),
    );
  }

  /** Records what the scan finds in new tools, and stores the lists. */
  private file(): void {
    const { record, file } = this.options;
    const { source, storable, variants, unscanned, hasUnseenInstructions } = this;
    this.cancelFiling?.();
    this.cancelFiling = undefined;
    this.unscanned = [];
    for (const tool of unscanned) {
      for (const finding of scanTool(tool)) record({ kind: 'finding', tool: tool.name, finding });
    }
    if (!storable) return;
    const { tools, ...offering } = storable;
    file.save({
      source,
      offering,
      pins: this.pins.record,
      variants,
      ...(hasUnseenInstructions && { hasUnseenInstructions }),
    });
  }

  /** An offering without known secrets. It is worked out on arrival, as they may leave the config before it is stored. */
  private readonly concealed = byIdentity((offering: Offering): Offering => {
    const { scrubber } = this.options;
    const { capabilities, serverInfo, instructions, tools, resources, templates, prompts } = offering;
    const each = <Definition extends JsonObject>(definitions: Definition[]): Definition[] =>
      definitions.map((definition) => conceal(scrubber, definition));
    return {
      capabilities,
      ...(serverInfo && { serverInfo: conceal(scrubber, serverInfo) }),
      ...(instructions !== undefined && { instructions: scrubber.scrubKnown(instructions) }),
      tools: each(tools),
      resources: each(resources),
      templates: each(templates),
      prompts: each(prompts),
    };
  });
}

const sourceOfEntry = byIdentity(({ written }: ServerEntry): string => sourceOf(written));
