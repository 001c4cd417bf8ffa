import { TalariaError } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import {
  OFFICIAL_REGISTRY,
  registryBaseOf,
  type EntryPreview,
  type IndexState,
  type RegistryResult,
  type SyncOutcome,
  type SyncProgress,
} from '#shared/registry';

export interface SearchHits {
  /** `sources` tell whether it is installed. Its whole `server.json` would make the host grow with every search. */
  hits: (Omit<RegistryResult, 'installedAs'> & { sources: string[] })[];
  index: IndexState;
}

/** The index of one registry. Only plain data goes in and comes out, so that it can be in another process. */
export interface RegistryIndex {
  search: (query: string, limit: number) => Promise<SearchHits>;
  preview: (name: string) => Promise<EntryPreview>;
  sync: (signal: AbortSignal, report: (progress: SyncProgress) => void) => Promise<SyncOutcome>;
  entry: (name: string, signal: AbortSignal) => Promise<JsonObject>;
  close: () => Promise<void>;
}

/** The MCP registry that the user has chosen. Nothing is loaded, opened or fetched until it is asked. */
export class Registry implements RegistryIndex {
  private current: { source: string; index: Promise<RegistryIndex> } | undefined;

  constructor(
    private readonly open: (source: string) => Promise<RegistryIndex>,
    private readonly chosen: () => string | null,
  ) {}

  async search(query: string, limit: number): Promise<SearchHits> {
    return (await this.index()).search(query, limit);
  }

  async preview(name: string): Promise<EntryPreview> {
    return (await this.index()).preview(name);
  }

  async sync(signal: AbortSignal, report: (progress: SyncProgress) => void): Promise<SyncOutcome> {
    return (await this.index()).sync(signal, report);
  }

  /** The latest `server.json` under a registry name. Only its name, version and description have been checked. */
  async entry(name: string, signal: AbortSignal): Promise<JsonObject> {
    return (await this.index()).entry(name, signal);
  }

  async close(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    const index = await current?.index.catch(() => undefined);
    await index?.close();
  }

  private index(): Promise<RegistryIndex> {
    const source = registryBaseOf(this.chosen() ?? OFFICIAL_REGISTRY);
    // The address is not repeated, because it may hold a password.
    if (source === null) throw new TalariaError('invalid', say('registry:badSource'));
    if (this.current?.source !== source) {
      void this.close();
      this.current = { source, index: this.open(source) };
    }
    return this.current.index;
  }
}
