import { setMaxListeners } from 'node:events';
import type { Agent } from '#shared/agents';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { Attachment, Caller } from '#core/calls/call';
import { Emitter } from '#core/base/emitter';
import { InFlight } from '#core/base/in-flight';
import type { Payload } from '#core/base/payload';
import type { AskableAgent } from '#core/questions/question';
import type { Aborter } from '#core/base/signal';
import { CODE, refusal } from './messages';
import { Backlog } from './outlet';
import type { GatewayServices } from './services';
import type { View, Views } from './view/view';

/** Who has come, and to which endpoint. */
export interface Visitor {
  agent: Agent;
  /** Looks the agent up again. `undefined` means that it was revoked. */
  identify: () => Agent | undefined;
  server: string | null;
  cwd: string | null;
}

const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';

/** What a server may count on. The gateway does not route tasks, so it must not be handed one. */
export function relayable(announced: unknown): JsonObject {
  const { tasks, ...capabilities } = isObject(announced) ? announced : { tasks: undefined };
  if (!('extensions' in capabilities) || !isObject(capabilities.extensions)) return capabilities;
  return { ...capabilities, extensions: { ...capabilities.extensions, [TASKS_EXTENSION]: undefined } };
}

/** One attached agent at one endpoint, in any era and over any transport. Ending it frees all that it holds. */
export class Session {
  /** The catalog or the agent's rights changed. */
  readonly changed = new Emitter();
  /** What servers send outside of a call. `isOwn` is set when the connection serves this session alone. */
  readonly notified = new Emitter<[server: string, method: string, params: Payload, isOwn: boolean]>();
  readonly calls = new InFlight<{ controller: Aborter; server: string }>();
  /** The server whose tool last named each resource. */
  readonly resourceLinks = new Map<string, string>();
  readonly backlog = new Backlog();
  readonly attachment: Attachment;
  /** The agent as its own connections meet it outside of a call. Its era fills this in. */
  readonly askable: AskableAgent = {
    capabilities: {},
    ask: () => Promise.resolve(refusal(CODE.internalError, say('gateway:cannotAsk'))),
  };
  agent: Agent;
  private readonly life = new AbortController();

  constructor(
    readonly services: GatewayServices,
    private readonly views: Views,
    private readonly visitor: Visitor,
  ) {
    this.agent = visitor.agent;
    // Each server that is not shared listens for the end.
    setMaxListeners(0, this.ended);
    this.attachment = {
      name: visitor.agent.name,
      agent: this.askable,
      cwd: visitor.cwd,
      signal: this.ended,
      onNotification: (server, method, params) => this.notified.emit(server, method, params, true),
    };
  }

  get ended(): AbortSignal {
    return this.life.signal;
  }

  get view(): View {
    return this.views.of(this.agent, this.visitor.server);
  }

  /** A server's request is relayed only while all its running calls have one `Caller`. */
  newCaller(): Caller {
    return { name: this.agent.name, sees: (server) => this.view.sees(server), attachment: this.attachment };
  }

  /** Applies a change of the agent's rights, to its running calls and its own connections too. */
  reidentify(): void {
    const agent = this.visitor.identify();
    if (!agent) {
      this.end();
      return;
    }
    this.agent = agent;
    for (const { controller, server } of this.calls) if (!this.view.sees(server)) controller.abort();
    for (const server of this.services.fleet.all)
      if (!this.view.sees(server.name)) server.detach(this.attachment);
  }

  end(): void {
    this.life.abort();
    for (const { controller } of this.calls) controller.abort();
  }
}
