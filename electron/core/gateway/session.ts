import { setMaxListeners } from 'node:events';
import type { Agent, SessionView } from '#shared/agents';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { Cancel } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { InFlight } from '#core/base/in-flight';
import type { Payload } from '#core/base/payload';
import { abortsWith, type Aborter } from '#core/base/signal';
import { KNOWS_NOTHING, type EntitledCaller, type Knowledge } from '#core/call-path/access';
import type { CallerSession } from '#core/calls/call';
import { isInside } from '#core/base/paths';
import type { AskableAgent } from '#core/questions/question';
import { CODE } from '#core/protocol/codes';
import { APPS_EXTENSION } from '#core/protocol/apps';
import { hasExtension, TASKS_EXTENSION, withExtension } from '#core/protocol/tasks';
import { refusal } from './messages';
import { Backlog } from './outlet';
import type { GatewayServices } from './services';
import type { TaskTable } from './tasks/task-table';
import type { View, Views } from './view/view';

/** Who has come, from where, and to which endpoint. */
export interface Arrival {
  agent: Agent;
  /** Looks the agent up again. `undefined` means that it was revoked, or may no longer work in its project. */
  identify: () => Agent | undefined;
  server: string | null;
  project: string | null;
  folder: string | null;
  env?: Record<string, string>;
  appPid?: number;
  /** It comes over the bridge, and so may take its project from its roots. */
  isBridge: boolean;
  /** `false` for the session that stateless requests share, since those may come from several processes. */
  isOneProgram: boolean;
}

const LONGEST_CLIENT_NAME = 100;

/** A bridge runs with the user's own rights, so only an agent that was given folders is kept to them. */
export const mayWorkIn = ({ projects }: Agent, project: string | null): boolean =>
  project === null || projects.length === 0 || projects.some((given) => isInside(project, given));

/** What a server may count on. Talaria follows tasks itself, and has no agent run a server's requests as tasks. */
function relayable({ tasks, ...capabilities }: JsonObject): JsonObject {
  return hasExtension(capabilities, TASKS_EXTENSION)
    ? withExtension(capabilities, TASKS_EXTENSION, undefined)
    : capabilities;
}

let lastId = 0;

/** One attached agent at one endpoint, in any era and over any transport. Ending it frees all that it holds. */
export class Session implements CallerSession {
  /** The catalog or the agent's rights changed. */
  readonly changed = new Emitter();
  /** Its client or its project became known. */
  readonly introduced = new Emitter();
  /** What its instances send outside of a call. `isOwn` is set when the instance serves this session alone. */
  readonly notified = new Emitter<[server: string, method: string, params: Payload, isOwn: boolean]>();
  readonly calls = new InFlight<{ controller: Aborter; server: string | null }>();
  /** The server whose tool last named each resource. */
  readonly resourceLinks = new Map<string, string>();
  readonly backlog = new Backlog();
  /** The agent as its own instances meet it outside of a call. Its era fills this in. */
  readonly agent: AskableAgent = {
    capabilities: {},
    ask: () => Promise.resolve(refusal(CODE.internalError, say('gateway:cannotAsk'))),
  };
  isListening: () => boolean = () => false;
  readonly env: Record<string, string>;
  readonly folder: string | null;
  /** The servers whose instructions it has been given with a search's result. */
  readonly instructed = new Set<string>();
  project: string | null;
  rights: Agent;
  /** While set, it is not known yet where the session works or what its project's file says. */
  settling: Promise<void> | null = null;
  private readonly id = ++lastId;
  private readonly since: number;
  private readonly life = new AbortController();
  private readonly caller: EntitledCaller = { session: this, access: () => this.view.access };
  private knows: Knowledge = KNOWS_NOTHING;
  private client: string | null = null;
  private lastView: View | undefined;
  private leave: Cancel;
  /** Aborts when it moves to another project, whose file it then follows instead. */
  private stay = abortsWith(this.life.signal);

  constructor(
    readonly services: GatewayServices,
    private readonly views: Views,
    readonly tasks: TaskTable,
    private readonly arrival: Arrival,
  ) {
    this.rights = arrival.agent;
    this.project = arrival.project;
    this.folder = arrival.folder;
    this.env = arrival.env ?? {};
    this.since = services.clock.now();
    setMaxListeners(0, this.ended);
    this.leave = services.fleet.enter(this);
    if (this.project !== null) this.settleBy(this.services.followProject(this.project, this.stay.signal));
  }

  get name(): string {
    return this.rights.name;
  }

  get isNamed(): boolean {
    return this.services.agents.byName(this.name) === this.rights;
  }

  get ended(): AbortSignal {
    return this.life.signal;
  }

  get canBeAsked(): boolean {
    return this.isListening();
  }

  get view(): View {
    const reach = this.services.fleet.reachOf(this);
    const { lastView, rights } = this;
    if (lastView?.access.reach === reach && lastView.access.agent === rights) return lastView;
    return (this.lastView = this.views.of(reach, rights, this.arrival.server, this.knows));
  }

  /** Requests that share a session may come from programs that know different things. */
  viewKnowing(knows: Knowledge): View {
    return this.views.of(this.view.access.reach, this.rights, this.arrival.server, knows);
  }

  get summary(): SessionView {
    const { id, name: agent, client, project, folder, since } = this;
    return {
      id,
      agent,
      client,
      project,
      folder,
      since,
      server: this.arrival.server,
      appPid: this.arrival.appPid ?? null,
    };
  }

  /** A server's request is relayed only while all its running calls have one `Caller`. */
  callerOfRequest(): EntitledCaller {
    return this.arrival.isOneProgram ? this.caller : { ...this.caller };
  }

  /** Takes what the agent says of itself, in its handshake or with each request. */
  introduce(clientInfo: unknown, announced: unknown): void {
    const capabilities = isObject(announced) ? announced : {};
    const apps = hasExtension(capabilities, APPS_EXTENSION);
    const tasks = 'tasks' in capabilities || hasExtension(capabilities, TASKS_EXTENSION);
    if (apps !== this.knows.apps || tasks !== this.knows.tasks) {
      this.knows = { apps, tasks };
      this.lastView = undefined;
    }
    this.agent.capabilities = relayable(capabilities);
    if (this.client !== null || !isObject(clientInfo) || typeof clientInfo.name !== 'string') return;
    this.client = structuredClone(
      this.services.scrubber.scrub(clientInfo.name).slice(0, LONGEST_CLIENT_NAME),
    );
    this.introduced.emit();
  }

  /** An app that was opened from a launcher starts its bridge nowhere in particular, and its roots say where it works. */
  takeProjectFrom(askRoots: () => Promise<string | null>): void {
    if (!this.arrival.isBridge || this.arrival.project !== null || !this.agent.capabilities.roots) return;
    // One move at a time, so that the last roots win.
    const asked = this.settling?.then(askRoots) ?? askRoots();
    this.settleBy(asked.then((project) => this.moveTo(mayWorkIn(this.rights, project) ? project : null)));
  }

  /** Applies a change of the agent's rights, to its running calls and its own instances too. */
  reidentify(): void {
    const agent = this.arrival.identify();
    if (!agent || !mayWorkIn(agent, this.project)) {
      this.end();
      return;
    }
    this.rights = agent;
    const { access } = this.view;
    for (const { controller, server } of this.calls)
      if (server !== null && !access.sees(server)) controller.abort();
    for (const server of access.reach.servers) if (!access.sees(server.name)) server.release(this);
  }

  end(): void {
    if (this.ended.aborted) return;
    this.life.abort();
    for (const { controller } of this.calls) controller.abort();
    this.leave();
    // Its finished tasks hold on to it, and must not hold an old catalog too.
    this.lastView = undefined;
  }

  private async moveTo(project: string | null): Promise<void> {
    if (project === this.project) return;
    const stay = abortsWith(this.ended);
    if (project !== null) await this.services.followProject(project, stay.signal);
    if (this.ended.aborted) return;
    this.leave();
    this.stay.abort();
    this.stay = stay;
    this.project = project;
    this.leave = this.services.fleet.enter(this);
    this.introduced.emit();
    this.changed.emit();
  }

  private settleBy(work: Promise<void>): void {
    const settling = (this.settling = work.finally(() => {
      if (this.settling === settling) this.settling = null;
    }));
  }
}
