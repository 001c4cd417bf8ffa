import type { ToolsetLists } from '#shared/config';
import type { LoadedConfig, ServerEntry } from '#core/config/loaded-config';
import type { ServerDefinition } from './definition';

export type Entries = LoadedConfig['entries'];

export interface CollectionOptions {
  define: (name: string, entry: ServerEntry) => ServerDefinition;
  retire: (server: ServerDefinition) => void;
}

/** The servers that one file defines: the user's config, or a project's own. */
export class Collection {
  /** In the order of the file, with those that could not be read. */
  entries: Entries = new Map();
  toolsets: ToolsetLists = { enabled: [], disabled: [] };
  servers = new Map<string, ServerDefinition>();

  constructor(private readonly options: CollectionOptions) {}

  /** Touches only the servers whose entry changed. */
  reconcile(entries: Entries, toolsets: ToolsetLists): void {
    const { define, retire } = this.options;
    const previous = this.servers;
    const sound = [...entries].flatMap(([name, entry]) => ('problem' in entry ? [] : [{ name, entry }]));
    this.entries = entries;
    this.toolsets = toolsets;
    this.servers = new Map(sound.map(({ name, entry }) => [name, previous.get(name) ?? define(name, entry)]));
    // Only now: a change of state is announced at once, and its listeners must find every server.
    for (const [name, server] of previous) if (!this.servers.has(name)) retire(server);
    for (const { name, entry } of sound) {
      if (previous.has(name)) this.servers.get(name)?.update(entry);
      else this.servers.get(name)?.start();
    }
  }

  clear(): void {
    this.reconcile(new Map(), { enabled: [], disabled: [] });
  }
}
