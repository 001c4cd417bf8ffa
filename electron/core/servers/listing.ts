import type { ActivityDetail, RefreshReason } from '#shared/activity';
import type { Offering, ToolDefinition } from '#shared/catalog';
import type { ServerPolicy } from '#shared/config';
import type { JsonObject } from '#shared/json';
import { conceal } from '#core/catalog/listing/conceal';
import type { ListNote } from '#core/catalog/listing/discover';
import { Pins } from '#core/catalog/listing/pins';
import { scanTool } from '#core/catalog/scan/scan';
import { sourceOf, type ListingFile, type StoredListing } from '#core/catalog/listing/stored-listing';
import type { Cancel, Clock } from '#core/base/clock';
import type { ServerEntry } from '#core/config/loaded-config';
import { redact } from '#core/config/report';
import type { Scrubber } from '#core/secrets/scrubber';

/** A first list is scanned and stored this much later, as agents are waiting for it and for other servers'. */
const FIRST_FILING_MS = 1000;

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

const holdsChanges = ({ trust, on_tool_change }: ServerPolicy): boolean =>
  trust === 'untrusted' || on_tool_change === 'hold';

/** What a server offers. It outlives connections and restarts, and each change replaces it in one step. */
export class Listing {
  readonly pins: Pins;
  offering: Offering | null = null;
  notes: ListNote[] = [];
  /** The offering is from an earlier run, and the server has not confirmed it yet. */
  isRestored = false;
  private source = '';
  /** Concealed when it arrives: by the time it is stored, its secrets may have left the config. */
  private storable: StoredListing['offering'] | undefined;
  private unscanned: ToolDefinition[] = [];
  private cancelFiling: Cancel | undefined;

  constructor(private readonly options: ListingOptions) {
    const stored = options.file.load();
    if (stored === 'lost') {
      // Nothing shows any more what was approved, so where changes are held, every tool is new.
      this.pins = new Pins({ seen: holdsChanges(options.entry().config) ? [] : null, held: [], allowed: [] });
      return;
    }
    this.pins = new Pins(stored?.pins);
    if (!options.restores || !stored?.pins.seen || stored.source !== this.currentSource()) return;
    this.offering = { ...stored.offering, tools: stored.pins.seen };
    this.storable = stored.offering;
    this.source = stored.source;
    this.isRestored = true;
  }

  /** Whether the offering came from the command or URL that the entry has now. */
  get fitsEntry(): boolean {
    return this.source === this.currentSource();
  }

  replace(offering: Offering, notes: ListNote[], reason: RefreshReason): void {
    const { clock, record, entry, onChange } = this.options;
    const isFirst = this.pins.record.seen === null;
    const tools = this.concealed(offering.tools);
    const changes = this.pins.observe(tools, holdsChanges(entry().config));
    const wasOffline = this.isRestored || !this.offering;
    this.offering = offering;
    this.storable = {
      capabilities: offering.capabilities,
      resources: this.concealed(offering.resources),
      templates: this.concealed(offering.templates),
      prompts: this.concealed(offering.prompts),
    };
    this.notes = notes;
    this.source = this.currentSource();
    this.isRestored = false;
    if (changes) record({ kind: 'refresh', reason: wasOffline ? 'while-closed' : reason, ...changes });
    const unseen = changes ? [...changes.added, ...changes.changed.map(({ after }) => after)] : [];
    this.unscanned = this.unscanned.concat(isFirst ? tools : unseen);
    if (isFirst) this.cancelFiling = clock.after(FIRST_FILING_MS, () => this.file());
    else this.file();
    onChange();
  }

  /** Held only while the entry asks for it: the list is kept, so that turning holds back on restores it. */
  get heldNames(): Set<string> {
    return holdsChanges(this.options.entry().config) ? this.pins.heldNames : new Set();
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

  /** Records what the scan finds in new tools, and stores the offering. */
  private file(): void {
    const { record, file } = this.options;
    this.cancelFiling?.();
    this.cancelFiling = undefined;
    for (const tool of this.unscanned.splice(0)) {
      for (const finding of scanTool(tool)) record({ kind: 'finding', tool: tool.name, finding });
    }
    if (this.storable) file.save({ source: this.source, offering: this.storable, pins: this.pins.record });
  }

  private concealed<Definition extends JsonObject>(definitions: Definition[]): Definition[] {
    return definitions.map((definition) => conceal(this.options.scrubber, definition));
  }

  private currentSource(): string {
    return sourceOf(redact(this.options.entry().written));
  }
}
