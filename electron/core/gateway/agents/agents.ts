import { createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { agentSchema, type Agent } from '#shared/agents';
import { Emitter } from '../../emitter';
import { StoredFile } from '../../storage/stored-file';

const storedSchema = z.object({ agents: z.array(agentSchema.extend({ token_sha256: z.string() })) });
type Stored = z.infer<typeof storedSchema>;

const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

/** Who may use the gateway. Only the hash of each token is kept. */
export class Agents {
  /** An agent was added, removed or given other rights. Look it up again by name. */
  readonly changed = new Emitter<[name: string]>();
  readonly lastCalls = new Map<string, number>();
  private agents: Stored['agents'] = [];
  private readonly file: StoredFile<Stored>;

  constructor(
    home: string,
    private readonly now: () => number,
  ) {
    this.file = new StoredFile(join(home, 'agents.json'), { version: 1, schema: storedSchema });
  }

  async load(): Promise<void> {
    this.agents = (await this.file.read())?.agents ?? [];
  }

  authenticate(token: string): Agent | undefined {
    const hash = hashOf(token);
    return this.agents.find((agent) => agent.token_sha256 === hash);
  }

  byName(name: string): Agent | undefined {
    return this.agents.find((agent) => agent.name === name);
  }

  touch(name: string): void {
    this.lastCalls.set(name, this.now());
  }

  /** Answers the new agent's token. */
  async add(agent: Agent): Promise<string> {
    const token = `talaria_${randomBytes(32).toString('base64url')}`;
    const agents = [
      ...this.agents.filter(({ name }) => name !== agent.name),
      { ...agent, token_sha256: hashOf(token) },
    ];
    await this.file.write({ agents });
    this.agents = agents;
    this.changed.emit(agent.name);
    return token;
  }
}
