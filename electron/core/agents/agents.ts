import { hash, randomBytes } from 'node:crypto';
import { unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import { agentSchema, type Agent, type Rights } from '#shared/agents';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Cancel, Clock } from '#core/base/clock';
import { withLock } from '#core/storage/lock';
import { Emitter } from '#core/base/emitter';
import { homeFile, type StoredFile } from '#core/storage/stored-file';
import { LastCalls } from './last-calls';

/** A change made through the host applies at once. One that another process writes is noticed this late. */
const POLL_MS = 1000;
/** It is typed after `--agent`, where a leading hyphen would make it an option. */
const VALID_NAME = /^(?![-\s])\P{C}{1,64}(?<!\s)$/u;

const recordSchema = agentSchema.extend({
  token_sha256: z.string(),
  added_at: z.number().default(0),
});
type AgentRecord = z.infer<typeof recordSchema>;
type AgentRecords = Map<string, AgentRecord>;

const newToken = (): string => `talaria_${randomBytes(32).toString('base64url')}`;
const hashOf = (token: string): string => hash('sha256', token);

/** A right that is left out stays as it is. */
const given = (changes: Partial<Rights>): Partial<Rights> =>
  Object.fromEntries(Object.entries<unknown>(changes).filter(([, value]) => value !== undefined));

function required(records: AgentRecords, name: string): AgentRecord {
  const record = records.get(name);
  if (record) return record;
  throw new TalariaError('not-found', say('access:unknown', { name }));
}

/** Who may use the gateway. Only the hash of each token is kept, in a file that several processes may write. */
export class Agents {
  /** An agent was added, removed or given other rights or another token. Look it up again by name. */
  readonly changed = new Emitter<[name: string]>();
  readonly lastCalls: LastCalls;
  /** Grows with each change, a new token included. */
  revision = 0;
  private records: AgentRecords = new Map();
  private byHash: AgentRecords = new Map();
  private readonly inTurn = pLimit(1);
  private unwatch?: Cancel;
  private readonly file: StoredFile<{ agents: AgentRecord[] }>;

  constructor(
    home: string,
    private readonly clock: Clock,
  ) {
    const schema = z.object({ agents: z.array(recordSchema) });
    this.file = homeFile(home, 'agents.json', schema);
    this.lastCalls = new LastCalls(home, clock);
  }

  get all(): Agent[] {
    return [...this.records.values()];
  }

  async load(): Promise<void> {
    this.lastCalls.load();
    await this.reload();
  }

  reload(): Promise<void> {
    return this.inTurn(() => this.adopt(this.read()));
  }

  /** Follows what other processes write, until `close`. */
  watch(): void {
    const { path } = this.file;
    // While the file cannot be read, the agents that were last read stay.
    const reload = (): void => void this.reload().catch(() => undefined);
    watchFile(path, { interval: POLL_MS, persistent: false }, reload);
    this.unwatch = () => unwatchFile(path, reload);
    reload();
  }

  async close(): Promise<void> {
    this.unwatch?.();
    await this.lastCalls.close();
  }

  /** Looks up a hash, so the time it takes says nothing about any token. */
  authenticate(token: string): Agent | undefined {
    return this.byHash.get(hashOf(token));
  }

  byName(name: string): Agent | undefined {
    return this.records.get(name);
  }

  /** Notes that the agent has just made a call. */
  touch(name: string): void {
    if (this.records.has(name)) this.lastCalls.touch(name);
  }

  /** A removed agent's calls do not count for a later one of the same name. */
  lastCallOf(name: string): number | null {
    const time = this.lastCalls.of(name);
    return time !== undefined && time >= required(this.records, name).added_at ? time : null;
  }

  /** Returns the new agent's token. */
  async add({ name, ...rights }: Pick<Agent, 'name'> & Partial<Rights>): Promise<string> {
    if (!VALID_NAME.test(name)) throw new TalariaError('invalid', say('access:badName'));
    const token = newToken();
    await this.change((records) => {
      if (records.has(name)) throw new TalariaError('conflict', say('access:taken', { name }));
      const issued = { token_sha256: hashOf(token), added_at: this.clock.now() };
      records.set(name, { ...agentSchema.parse({ name, ...rights }), ...issued });
    });
    return token;
  }

  update(name: string, changes: Partial<Rights>): Promise<void> {
    return this.change((records) => {
      const record = required(records, name);
      records.set(name, { ...record, ...given(changes) });
    });
  }

  /** The agent's toolsets grow to take in the servers that are new here, since its app had them before. */
  setDirect(name: string, direct: string[]): Promise<void> {
    return this.change((records) => {
      const record = required(records, name);
      const gained = direct.filter((server) => !record.direct.includes(server));
      const toolsets = record.toolsets && [...new Set([...record.toolsets, ...gained])];
      records.set(name, { ...record, toolsets, direct });
    });
  }

  /** Returns the token that replaces the agent's present one. */
  async renew(name: string): Promise<string> {
    const token = newToken();
    await this.change((records) =>
      records.set(name, { ...required(records, name), token_sha256: hashOf(token) }),
    );
    return token;
  }

  remove(name: string): Promise<void> {
    return this.change((records) => records.delete(required(records, name).name));
  }

  private change(edit: (records: AgentRecords) => void): Promise<void> {
    return this.inTurn(() =>
      withLock(this.file.path, this.clock, async () => {
        const records = this.read();
        edit(records);
        await this.file.write({ agents: [...records.values()] });
        this.adopt(records);
      }),
    );
  }

  private read(): AgentRecords {
    const stored = this.file.read();
    return new Map(stored?.agents.map((record) => [record.name, record]));
  }

  private adopt(next: AgentRecords): void {
    const before = this.records;
    // The gateway keeps what it has worked out for an agent for as long as the object stays the same.
    for (const [name, record] of before)
      if (isDeepStrictEqual(record, next.get(name))) next.set(name, record);
    this.records = next;
    this.byHash = new Map([...next.values()].map((record) => [record.token_sha256, record]));
    for (const name of new Set([...before.keys(), ...next.keys()]))
      if (before.get(name) !== next.get(name)) {
        this.revision++;
        this.changed.emit(name);
      }
  }
}
