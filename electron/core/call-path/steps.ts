import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { Unanswered } from '#core/calls/call';
import { pinOf } from '#core/catalog/listing/changes';
import { approvalRule } from './approvals';
import type { Step } from './passage';
import { notConnected, refusalFor } from './refusals';
import { sendRequest, sendTool } from './send';

export const tenths = (ms: number): number => Math.round(ms * 10) / 10;

const breaker: Step = {
  before(_, { server, instance, call }) {
    const refusal = refusalFor(server.name, instance.status);
    if (refusal) throw refusal;
    if (instance.breaker.admits(call)) return undefined;
    const { threshold } = server.policy.circuit_breaker;
    throw new Unanswered('refused', say('calls:breakerOpen', { server: server.name, threshold }));
  },
  after: (_, { instance, call }, { outcome }) => instance.breaker.settle(call, outcome),
};

const approval: Step = {
  before(passage, { server, instance, call, tool }) {
    const rule = tool && approvalRule(server, tool);
    if (!rule) return undefined;
    // An instance that this call started may show another version than the user has allowed.
    const pin = pinOf(server.listing.asPinned(tool.definition));
    if (passage.approvedPin === pin) return undefined;
    // Other calls need not wait while the user thinks.
    call.deadline.stop();
    instance.queue.leave(call);
    return passage.services.approvals.request(server, tool, call, passage.params, rule).then(() => {
      passage.approvedPin = pin;
    });
  },
};

const queue: Step = {
  before({ services, options }, { server, instance, call }) {
    call.signal.throwIfAborted();
    const unread = options.room?.(call.signal);
    if (unread) {
      // An agent that is behind with its reading holds nobody else up.
      call.deadline.stop();
      instance.queue.leave(call);
      return unread;
    }
    const { supervisor, queue: calls } = instance;
    const values = { server: server.name };
    if (!calls.running.has(call)) {
      if (!services.fleet.makeRoomFor(server, instance))
        throw new Unanswered(
          'refused',
          say('calls:tooManyInstances', { ...values, limit: LIMITS.instances }),
        );
      supervisor.demand();
    }
    if (calls.running.has(call) || calls.tryEnter(call)) {
      if (supervisor.connection) return undefined;
      throw notConnected(server.name, supervisor.status);
    }
    if (calls.length >= LIMITS.waitingCalls)
      throw new Unanswered('refused', say('calls:queueFull', { ...values, limit: LIMITS.waitingCalls }));
    call.beginStage((seconds) => {
      const ahead = calls.running.oldest;
      if (!ahead || !supervisor.connection) return notConnected(server.name, supervisor.status);
      return new Unanswered('refused', say('calls:queueTimeout', { ...values, seconds, ahead: ahead.label }));
    });
    return calls.enter(call);
  },
  after: (_, { instance, call }) => instance.queue.leave(call),
};

const send: Step = {
  before(passage, { server, instance, call, tool }) {
    const { wanted, params, services } = passage;
    const { connection } = instance.supervisor;
    if (!connection) throw notConnected(server.name, instance.status);
    // The server has listed by now, so the next look finds the tool or moves on.
    if (wanted.kind === 'tool' && !tool) return Promise.resolve();
    call.beginStage(
      (seconds) =>
        new Unanswered('timeout', say('calls:timeout', { server: server.name, tool: call.label, seconds })),
    );
    passage.sentAt = services.clock.elapsed();
    const turn = { call, instance, connection, clock: services.clock, scrubber: services.scrubber };
    const answering = tool ? sendTool(turn, tool, params) : sendRequest(turn, call.label, params);
    return answering.then((answer) => {
      passage.answer = answer;
    });
  },
};

const record: Step = {
  after(
    { services, caller: { session }, params },
    { server, call },
    { answer, outcome, error, ms, waitedMs },
  ) {
    const { name: agent, project } = session;
    server.tally.add(outcome, tenths(ms));
    if (project !== null && server.calledFrom.size < 2) server.calledFrom.add(project);
    services.activity.record(
      server.id,
      {
        kind: 'call',
        tool: call.label,
        agent,
        project,
        ms: tenths(ms),
        waitedMs: tenths(waitedMs),
        outcome,
        error,
      },
      { params, answer },
    );
  },
};

/** What happens to a call once it is known to be visible to its caller, in order. */
export const STEPS: Step[] = [breaker, approval, queue, send, record];
