import type { CatalogTool } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import type { ActivityLog } from '../activity/activity-log';
import type { Clock } from '../clock';
import type { Answer, Connection } from '../connections/connection';
import type { Payload } from '../json/payload';
import type { Scrubber } from '../secrets/scrubber';
import { toFailure } from '../servers/attempt';
import type { Fleet } from '../servers/fleet';
import type { Link } from '../servers/link';
import type { ManagedServer } from '../servers/managed-server';
import { Call, Unanswered, type Caller, type CallOptions, type Reply } from './call';
import { concludeAnswered, concludeUnanswered, type Conclusion } from './conclude';
import { callFailed, notConnected, refusalFor } from './refusals';
import { sendTool } from './send';

export interface CallServices {
  clock: Clock;
  fleet: Fleet;
  activity: ActivityLog;
  scrubber: Scrubber;
}

/** The one path of every call: visible to this caller → breaker → connection → queue → send → record. */
export class CallPath {
  constructor(private readonly services: CallServices) {}

  /** Calls a tool by the name that agents see. Rejects only when this caller has no such tool. */
  async callByName(caller: Caller, name: string, params: Payload, options: CallOptions): Promise<Reply> {
    const { fleet } = this.services;
    const tool = fleet.catalog.find(name);
    if (tool) return this.callTool(caller, tool, params, options);
    const server = fleet.unlistedOwnersOf(name).find((owner) => caller.sees(owner.name));
    if (!server) throw new TalariaError('not-found', say('calls:unknownTool', { tool: name }));
    return (
      (await this.awaitListing(server, caller, name, options)) ??
      this.callByName(caller, name, params, options)
    );
  }

  async callTool(caller: Caller, tool: CatalogTool, params: Payload, options: CallOptions): Promise<Reply> {
    if (!caller.sees(tool.server))
      throw new TalariaError('not-found', say('calls:unknownTool', { tool: tool.name }));
    if (tool.withheld) throw new TalariaError('not-found', say('calls:withheld', { tool: tool.name }));
    const server = this.services.fleet.get(tool.server);
    const call = this.begin(server, caller, tool.definition.name, options);
    let conclusion: Conclusion;
    try {
      const connection = await this.reach(server, server.link, call);
      call.beginStage(
        (seconds) =>
          new Unanswered('timeout', say('calls:timeout', { server: server.name, tool: call.label, seconds })),
      );
      const answer: Answer = await sendTool(connection, call, tool, params);
      conclusion = concludeAnswered(this.services.scrubber, answer);
    } catch (error) {
      conclusion = this.concludeFailed(server, error);
    }
    return this.record(server, call, conclusion);
  }

  /** Waits for the first connection of a server whose tools are not known yet. Answers only if that fails. */
  private async awaitListing(
    server: ManagedServer,
    caller: Caller,
    name: string,
    options: CallOptions,
  ): Promise<Reply | null> {
    const call = this.begin(server, caller, name, options);
    try {
      await this.reach(server, server.link, call);
    } catch (error) {
      return this.record(server, call, this.concludeFailed(server, error));
    }
    this.release(server, call, 'cancelled');
    return null;
  }

  private begin(server: ManagedServer, caller: Caller, label: string, options: CallOptions): Call {
    return new Call(this.services.clock, caller, label, server.policy.timeout, options);
  }

  private admit(server: ManagedServer, link: Link, call: Call): void {
    const refusal = refusalFor(server.name, link.supervisor.status);
    if (refusal) throw refusal;
    if (server.breaker.admits(call)) return;
    const { threshold } = server.policy.circuit_breaker;
    throw new Unanswered('refused', say('calls:breakerOpen', { server: server.name, threshold }));
  }

  /** Resolves with the connection once it is this call's turn on it. */
  private async reach(server: ManagedServer, link: Link, call: Call): Promise<Connection> {
    const { supervisor, queue } = link;
    this.admit(server, link, call);
    supervisor.demand();
    if (!queue.tryEnter(call)) {
      if (queue.length >= LIMITS.waitingCalls) {
        throw new Unanswered(
          'refused',
          say('calls:queueFull', { server: server.name, limit: LIMITS.waitingCalls }),
        );
      }
      call.beginStage((seconds) => {
        const [ahead] = queue.running;
        if (!ahead || !supervisor.connection) return notConnected(server.name, supervisor.status);
        return new Unanswered(
          'refused',
          say('calls:queueTimeout', { server: server.name, seconds, ahead: ahead.label }),
        );
      });
      await queue.enter(call);
      // The calls ahead may have opened the breaker.
      this.admit(server, link, call);
    }
    if (!supervisor.connection) throw notConnected(server.name, supervisor.status);
    return supervisor.connection;
  }

  private concludeFailed(server: ManagedServer, error: unknown): Conclusion {
    const unanswered = error instanceof Unanswered ? error : callFailed(server.name, toFailure(error));
    return concludeUnanswered(this.services.scrubber, unanswered, true);
  }

  private release(server: ManagedServer, call: Call, outcome: Reply['outcome']): void {
    call.end();
    server.breaker.settle(call, outcome);
    server.link.queue.leave(call);
  }

  private record(server: ManagedServer, call: Call, { answer, outcome, error }: Conclusion): Reply {
    const { clock, activity } = this.services;
    const ms = Math.round((clock.elapsed() - call.startedAt) * 10) / 10;
    server.tally.add(outcome, ms);
    activity.record(server.name, {
      kind: 'call',
      tool: call.label,
      agent: call.caller.name,
      ms,
      outcome,
      error,
    });
    this.release(server, call, outcome);
    return { answer, outcome, ms };
  }
}
