import type { LoadedConfig } from '#core/config/loaded-config';
import { orNoKeychain } from '#core/editing/outcomes';
import type { Scope } from '#shared/config';
import type { FileChange, Share, Sharing } from '#shared/connect';
import { entrySchema, type Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import { freeName } from '../import/plan';
import type { AppSide } from './app-side';
import type { Move } from './plans';
import { withAdded } from './fingerprint';
import type { ConnectParts } from './parts';
import type { ConnectionRecord, EntryRoute } from './records';

export async function previewOf(
  { editing, config }: ConnectParts,
  operations: Operation[],
): Promise<FileChange[]> {
  if (operations.length === 0) return [];
  const excerpt = await editing.forms.preview({ operations, secrets: [] });
  return [{ path: config.current.location.path, ...excerpt }];
}

/** A move while it is worked out, entry by entry. */
export class MoveDraft {
  readonly loaded: LoadedConfig;
  readonly notes: Message[] = [];
  readonly stayed: Move['stayed'] = [];
  readonly operations: Operation[] = [];
  /** The servers that Disconnect may take out again, as the operations leave them. */
  readonly owned: string[] = [];
  private readonly routes: EntryRoute[] = [];
  private readonly twins: EntryRoute[] = [];
  private readonly sides = new Map<string, AppSide>();
  private readonly sharing: Sharing[] = [];

  constructor(
    readonly record: ConnectionRecord,
    private readonly share: Share[],
    /** The names of the app's entries, which no other may take as its server's. */
    private readonly reserved: string[],
    readonly parts: ConnectParts,
  ) {
    this.loaded = parts.config.current;
  }

  /** The scope that the user chose for an entry, if any. */
  chosen(entry: string): Scope | undefined {
    return this.share.findLast(({ name }) => name === entry)?.scope;
  }

  /** `name`, or if a server has it, the first free one like it. */
  freeName(name: string): string {
    const servers = [...this.loaded.entries.keys(), ...this.owned];
    return servers.includes(name) ? freeName(name, new Set([...servers, ...this.reserved])) : name;
  }

  /** Whether the config's toolset lists leave this server on. If not, the entry stays. */
  isSwitchedOn(entry: string, server: string): boolean {
    const isOn = this.parts.toolsets.switchOf(this.loaded.toolsets, [...this.loaded.entries.keys(), server])(
      server,
    );
    if (!isOn) this.stayed.push({ name: entry, reason: say('connect:stays.toolsetOff', { server }) });
    return isOn;
  }

  add(server: string, entry: JsonObject): void {
    this.operations.push({ op: 'add', server, entry: entrySchema.parse(entry) });
    this.owned.push(server);
  }

  /** `twins` are the same server under other scopes. The app must not be offered those as well. */
  route(route: EntryRoute, { side, twins = [] }: { side?: AppSide; twins?: string[] }): void {
    const [entry] = route;
    this.routes.push(route);
    this.twins.push(...twins.map((twin): EntryRoute => [entry, twin]));
    if (side) this.sides.set(entry, side);
  }

  offer(share: Share, scopes: Scope[]): void {
    const choices = scopes.map((scope) => ({ scope, tradeOff: say(`connect:sharing.${scope}`) }));
    this.sharing.push({ ...share, choices });
  }

  async finish(): Promise<Move> {
    const { routes, sides, sharing, stayed, notes, operations, twins, parts } = this;
    const known = [...routes.map(([entry]) => entry), ...stayed.map(({ name }) => name)];
    const unknown = this.share.find(({ name }) => !known.includes(name));
    if (unknown) throw new TalariaError('invalid', say('connect:notMoving', { name: unknown.name }));
    const { writer } = parts.editing;
    if (writer.isSharedFile && operations.some(({ op }) => op === 'add'))
      notes.push(say('connect:notes.hermesStartsToo'));
    const files = await previewOf(parts, operations);
    return { routes, sides, twins, sharing, stayed, notes, files, apply: () => this.apply() };
  }

  private async apply(): Promise<Partial<ConnectionRecord>> {
    const { record, operations, parts } = this;
    if (operations.length > 0) {
      const { forms } = parts.editing;
      const { kind } = await orNoKeychain(forms.submit({ operations, secrets: [] }));
      if (kind === 'no-keychain') await forms.submit({ operations, secrets: [], place: 'env-file' });
    }
    const shared = this.sharing.filter(({ scope }) => scope === 'machine').map(({ name }) => name);
    return {
      ...withAdded(record, this.owned, parts.config.current),
      shared: [...new Set([...record.shared, ...shared])],
    };
  }
}
