import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Agent } from '#shared/agents';
import type { ToolsetLists } from '#shared/config';
import { homeFile, type StoredFile } from '#core/storage/stored-file';

/** The servers that a list names as `<server>` or `mcp-<server>`. A name that could be either is the first. */
export function serversNamed(toolsets: string[], servers: string[]): Set<string> {
  const known = new Set(servers);
  const named = toolsets.map((toolset) => (known.has(toolset) ? toolset : toolset.replace(/^mcp-/, '')));
  return new Set(named.filter((server) => known.has(server)));
}

/**
 * Hermes keeps its own toolsets in the same lists, so one that names no server restricts nothing.
 * `kept` is what `enabled` means, if more is known of that than `servers` tell.
 */
export function toolsetSwitch(
  { enabled, disabled }: ToolsetLists,
  servers: string[],
  kept = serversNamed(enabled, servers),
): (server: string) => boolean {
  const dropped = serversNamed(disabled, servers);
  return (server) => !dropped.has(server) && (kept.size === 0 || kept.has(server));
}

const schema = z.object({
  meanings: z.array(z.object({ holder: z.string(), toolset: z.string(), server: z.string() })),
});
type Meaning = z.infer<typeof schema>['meanings'][number];

const agentHolder = (name: string): string => `agent ${name}`;

/**
 * Which server each granted toolset means. A name keeps the meaning that it first had, or removing, renaming
 * or mistyping an entry would grant something else: `mcp-db` would slide to `db`, and `tools.enabled` would lapse.
 */
export class Toolsets {
  private readonly file: StoredFile<{ meanings: Meaning[] }>;
  private meanings: Meaning[];
  private configHolder = '';
  private servers: string[] = [];
  private saving = Promise.resolve();

  constructor(
    home: string,
    private readonly agents: () => Agent[],
  ) {
    this.file = homeFile(home, 'toolsets.json', schema);
    this.meanings = this.file.read()?.meanings ?? [];
  }

  switchOf(lists: ToolsetLists, servers: string[]): (server: string) => boolean {
    return toolsetSwitch(lists, servers, this.meantBy(this.configHolder, lists.enabled, servers));
  }

  grantedTo({ name, toolsets }: Pick<Agent, 'name' | 'toolsets'>, servers: string[]): Set<string> {
    if (!toolsets) return new Set(servers);
    const meant = this.meantBy(agentHolder(name), toolsets, servers);
    return new Set(servers.filter((server) => meant.has(server)));
  }

  /** Call it whenever the config has changed. */
  learn(configPath: string, servers: string[], { enabled }: ToolsetLists): void {
    this.configHolder = `config ${configPath}`;
    this.servers = servers;
    this.remember(this.configHolder, enabled);
    for (const { name } of this.agents()) this.learnAgent(name);
  }

  /** Call it whenever an agent has changed. Only a name with the prefix can mean two servers. */
  learnAgent(name: string): void {
    const toolsets = this.agents().find((agent) => agent.name === name)?.toolsets ?? [];
    this.remember(
      agentHolder(name),
      toolsets.filter((toolset) => toolset.startsWith('mcp-')),
    );
  }

  saved(): Promise<void> {
    return this.saving;
  }

  private meaningOf(holder: string, toolset: string, servers: string[]): string | undefined {
    const known = this.meanings.find((meaning) => meaning.holder === holder && meaning.toolset === toolset);
    return known?.server ?? [...serversNamed([toolset], servers)][0];
  }

  private meantBy(holder: string, toolsets: string[], servers: string[]): Set<string> {
    return new Set(toolsets.flatMap((toolset) => this.meaningOf(holder, toolset, servers) ?? []));
  }

  private remember(holder: string, toolsets: string[]): void {
    const own = toolsets.flatMap((toolset): Meaning[] => {
      const server = this.meaningOf(holder, toolset, this.servers);
      return server === undefined ? [] : [{ holder, toolset, server }];
    });
    if (
      isDeepStrictEqual(
        own,
        this.meanings.filter((meaning) => meaning.holder === holder),
      )
    )
      return;
    const meanings = (this.meanings = [
      ...this.meanings.filter((meaning) => meaning.holder !== holder),
      ...own,
    ]);
    // On a full disk the meanings still hold for as long as this host runs.
    this.saving = this.saving.then(() => this.file.write({ meanings })).catch(() => undefined);
  }
}
