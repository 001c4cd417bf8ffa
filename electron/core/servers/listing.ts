import type { ActivityDetail, RefreshReason } from '#shared/activity';
import type { Offering } from '#shared/catalog';
import { say, type Message } from '#shared/message';
import { diffTools } from '../catalog/changes';
import { discover, type ListName } from '../catalog/discover';
import { scanTool } from '../catalog/scan';
import type { Clock } from '../clock';
import type { Connection } from '../connections/connection';
import { toFailure, type Established } from './attempt';
import { Refresher } from './refresher';

const CHANGED_LIST = new Map<string, ListName>([
  ['notifications/tools/list_changed', 'tools'],
  ['notifications/resources/list_changed', 'resources'],
  ['notifications/prompts/list_changed', 'prompts'],
]);

export interface ListingOptions {
  clock: Clock;
  timeoutSeconds: () => number;
  record: (detail: ActivityDetail) => void;
  onChange: () => void;
}

/** What a server offers. It outlives connections, and each change replaces it in one step. */
export class Listing {
  offering: Offering | null = null;
  notes: Message[] = [];
  private refresher: Refresher | undefined;
  /** Changes announced while a connection was still reading its first lists. */
  private readonly missed = new Set<ListName>();

  constructor(private readonly options: ListingOptions) {}

  connected({ connection, offering, notes, unread }: Established, signal: AbortSignal): void {
    this.replace(offering, notes, 'reconnected');
    const refresher = new Refresher(
      this.options.clock,
      (lists) => this.refetch(connection, lists, signal),
      signal,
    );
    this.refresher = refresher;
    signal.addEventListener('abort', () => (this.refresher = undefined));
    for (const list of [...unread, ...this.missed]) refresher.markStale(list);
    this.missed.clear();
  }

  notified(method: string): void {
    const list = CHANGED_LIST.get(method);
    if (list && this.refresher) this.refresher.markStale(list);
    else if (list) this.missed.add(list);
  }

  private async refetch(connection: Connection, names: ListName[], ended: AbortSignal): Promise<void> {
    const { clock, timeoutSeconds, record } = this.options;
    const seconds = timeoutSeconds();
    const late = new AbortController();
    const cancel = clock.after(seconds * 1000, () =>
      late.abort(new Error(say('calls:noAnswer', { seconds }).message)),
    );
    try {
      const { lists, notes } = await discover(connection, late.signal, names);
      if (ended.aborted || !this.offering) return;
      this.replace(
        { ...this.offering, ...lists },
        names.includes('tools') ? notes : this.notes,
        'list-changed',
      );
    } catch (error) {
      const reason = toFailure(error).summary.message;
      if (!ended.aborted) record({ kind: 'protocol', text: say('calls:refreshFailed', { reason }).message });
    } finally {
      cancel();
    }
  }

  private replace(offering: Offering, notes: Message[], reason: RefreshReason): void {
    const { record, onChange } = this.options;
    const changes = this.offering && diffTools(this.offering.tools, offering.tools);
    const unseen = this.offering
      ? [...(changes?.added ?? []), ...(changes?.changed.map(({ after }) => after) ?? [])]
      : offering.tools;
    this.offering = offering;
    this.notes = notes;
    if (changes) record({ kind: 'refresh', reason, ...changes });
    for (const tool of unseen) {
      for (const finding of scanTool(tool)) record({ kind: 'finding', tool: tool.name, finding });
    }
    onChange();
  }
}
