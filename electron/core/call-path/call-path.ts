import type { CatalogTool } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import type { ActivityLog } from '#core/activity/activity-log';
import type { Clock } from '#core/base/clock';
import type { Answer } from '#core/connections/connection';
import type { Payload } from '#core/base/payload';
import type { Scrubber } from '#core/secrets/scrubber';
import { toFailure } from '#core/servers/attempt';
import type { Fleet } from '#core/servers/fleet';
import type { Link } from '#core/servers/link';
import type { ManagedServer } from '#core/servers/managed-server';
import { approvalRule, type Approvals } from './approvals';
import { Call, Unanswered, type Caller, type CallOptions, type Reply } from '#core/calls/call';
import { concludeAnswered, concludeUnanswered, type Conclusion } from './conclude';
import { callFailed, notConnected, refusalFor, whyWithheld } from './refusals';
import { send, sendTool, type Turn } from './send';

export interface CallServices {
  clock: Clock;
  fleet: Fleet;
  activity: ActivityLog;
  scrubber: Scrubber;
  approvals: Approvals;
}

/** A call and where it is going. */
interface Route {
  server: ManagedServer;
  link: Link;
  call: Call;
  isTool: boolean;
  /** Set when the user has to allow the call. */
  approve?: () => Promise<void>;
}

const unknownTool = (tool: string): TalariaError =>
  new TalariaError('not-found', say('calls:unknownTool', { tool }));

/**
 * The one path of every call: visible to this caller → breaker → approval → connection → queue → send → record.
 * Only the first step rejects. Whatever goes wrong after it is the call's answer.
 */
export class CallPath {
  constructor(private readonly services: CallServices) {}

  /** Calls a tool by the name that agents see. */
  async callByName(caller: Caller, name: string, params: Payload, options: CallOptions): Promise<Reply> {
    const { fleet } = this.services;
    // Each server is waited for once: it can still be unlisted when the caller's own connection to it is up.
    for (const owner of fleet.catalog.find(name) ? [] : fleet.unlistedOwnersOf(name)) {
      const failure = caller.sees(owner.name) && (await this.awaitListing(caller, owner, name, options));
      if (failure) return failure;
      if (fleet.catalog.find(name)) break;
    }
    const tool = fleet.catalog.find(name);
    if (!tool) throw unknownTool(name);
    return this.callTool(caller, tool, params, options);
  }

  async callTool(caller: Caller, tool: CatalogTool, params: Payload, options: CallOptions): Promise<Reply> {
    if (!caller.sees(tool.server)) throw unknownTool(tool.name);
    if (tool.withheld) throw new TalariaError('not-found', whyWithheld(tool));
    const { fleet, approvals } = this.services;
    const { revision } = fleet;
    const server = fleet.get(tool.server);
    const route = this.route(caller, server, tool.definition.name, true, options);
    const rule = approvalRule(server, tool);
    if (rule) route.approve = () => approvals.request(server, tool, route.call, params, rule);
    return this.run(route, params, async (turn) => {
      if (fleet.revision === revision) return sendTool(turn, tool, params);
      const current = this.stillOffered(tool);
      // A server that this call started may have shown a change, which ends an "always allow".
      const lateRule = !rule && approvalRule(server, current);
      if (lateRule)
        await turn.call.deadline.pausedFor(approvals.request(server, current, turn.call, params, lateRule));
      return sendTool(turn, current, params);
    });
  }

  /** Any other request, such as `resources/read`. The gateway has applied the filters. */
  async forward(
    caller: Caller,
    name: string,
    method: string,
    params: Payload,
    options: CallOptions,
  ): Promise<Reply> {
    if (!caller.sees(name))
      throw new TalariaError('not-found', say('errors:unknownServer', { server: name }));
    const route = this.route(caller, this.services.fleet.get(name), method, false, options);
    return this.run(route, params, (turn) => send(turn, method, params));
  }

  /** Waits for a server whose tools are not known yet. Answers a reply only if it does not come up. */
  async awaitListing(
    caller: Caller,
    server: ManagedServer,
    tool: string,
    options: CallOptions,
  ): Promise<Reply | null> {
    const route = this.route(caller, server, tool, true, options);
    try {
      await this.reach(route);
    } catch (error) {
      return this.record(route, this.concludeFailed(route, error));
    }
    this.release(route, 'cancelled');
    return null;
  }

  private route(
    caller: Caller,
    server: ManagedServer,
    label: string,
    isTool: boolean,
    options: CallOptions,
  ): Route {
    const call = new Call(this.services.clock, caller, label, server.policy.timeout, options);
    return { server, link: server.linkFor(caller.attachment), call, isTool };
  }

  private async run(route: Route, params: Payload, deliver: (turn: Turn) => Promise<Answer>): Promise<Reply> {
    const { server, call } = route;
    let conclusion: Conclusion;
    try {
      const turn = await this.reach(route);
      call.beginStage(
        (seconds) =>
          new Unanswered('timeout', say('calls:timeout', { server: server.name, tool: call.label, seconds })),
      );
      conclusion = concludeAnswered(this.services.scrubber, await deliver(turn));
    } catch (error) {
      conclusion = this.concludeFailed(route, error);
    }
    return this.record(route, conclusion, params);
  }

  private admit({ server, link, call }: Route): void {
    const refusal = refusalFor(server.name, link.supervisor.status);
    if (refusal) throw refusal;
    if (server.breaker.admits(call)) return;
    const { threshold } = server.policy.circuit_breaker;
    throw new Unanswered('refused', say('calls:breakerOpen', { server: server.name, threshold }));
  }

  /** Resolves once the server is connected and it is this call's turn. */
  private async reach(route: Route): Promise<Turn> {
    const { server, call } = route;
    this.admit(route);
    if (route.approve) {
      await route.approve();
      // The agent's own link may have been closed while the user decided.
      route.link = server.linkFor(call.caller.attachment);
      this.admit(route);
    }
    const { link } = route;
    const { supervisor, queue } = link;
    supervisor.demand();
    if (!queue.tryEnter(call)) {
      if (queue.length >= LIMITS.waitingCalls) {
        throw new Unanswered(
          'refused',
          say('calls:queueFull', { server: server.name, limit: LIMITS.waitingCalls }),
        );
      }
      call.beginStage((seconds) => {
        const ahead = queue.running.oldest;
        if (!ahead || !supervisor.connection) return notConnected(server.name, supervisor.status);
        return new Unanswered(
          'refused',
          say('calls:queueTimeout', { server: server.name, seconds, ahead: ahead.label }),
        );
      });
      await queue.enter(call);
      // The calls ahead may have opened the breaker.
      this.admit(route);
    }
    if (!supervisor.connection) throw notConnected(server.name, supervisor.status);
    return { call, link, connection: supervisor.connection };
  }

  /** While a call waited, its tool may have been removed, switched off or held. */
  private stillOffered({ server, definition, utility }: CatalogTool): CatalogTool {
    const tool = this.services.fleet.catalog
      .toolsOf(server)
      .find((now) => now.definition.name === definition.name && now.utility === utility);
    if (tool && !tool.withheld) return tool;
    throw new Unanswered(
      'refused',
      tool ? whyWithheld(tool) : say('calls:gone', { server, tool: definition.name }),
    );
  }

  private concludeFailed({ server, isTool }: Route, error: unknown): Conclusion {
    const unanswered = error instanceof Unanswered ? error : callFailed(server.name, toFailure(error));
    return concludeUnanswered(this.services.scrubber, unanswered, isTool);
  }

  private release({ server, link, call }: Route, outcome: Reply['outcome']): void {
    call.end();
    server.breaker.settle(call, outcome);
    link.queue.leave(call);
  }

  private record(route: Route, { answer, outcome, error }: Conclusion, params?: Payload): Reply {
    const { clock, activity } = this.services;
    const { server, call } = route;
    const ms = Math.round((clock.elapsed() - call.startedAt) * 10) / 10;
    server.tally.add(outcome, ms);
    activity.record(
      server.name,
      {
        kind: 'call',
        tool: call.label,
        agent: call.caller.name,
        ms,
        outcome,
        error,
      },
      params && { params, answer },
    );
    this.release(route, outcome);
    return { answer, outcome, ms };
  }
}
