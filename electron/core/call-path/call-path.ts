import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Payload } from '#core/base/payload';
import { Call, Unanswered, type CallOptions, type Reply } from '#core/calls/call';
import { failureIn } from '#core/connections/failures';
import type { EntitledCaller, Feature } from './access';
import { concludeAnswered, concludeUnanswered, withNote, type Verdict } from './conclude';
import type { CallServices, Denial, Passage, Target, Via, Wanted } from './passage';
import { callFailed } from './refusals';
import { STEPS, tenths } from './steps';
import { visible, type VisibleTarget } from './visible';

/** Clients give up after a minute, long before the default `timeout`. A hung server must not hide behind that. */
const LONGEST_SILENCE_MS = 50_000;
/** Where a request is recorded that was meant for no server in particular. */
const NO_SERVER = 'talaria';

/**
 * The one path of every call: visible → breaker → approval → queue → send → record.
 *
 * Whenever a call has had to wait, it starts again from the top. So nothing is sent but what every step has
 * passed in that same moment, whatever has changed meanwhile.
 */
export class CallPath {
  constructor(private readonly services: CallServices) {}

  /** Calls a tool by the name that its caller knows. Rejects only if the caller cannot see such a tool. */
  callTool(
    caller: EntitledCaller,
    name: string,
    params: Payload,
    options: CallOptions,
    via: Via = 'name',
  ): Promise<Reply> {
    return this.run(caller, { kind: 'tool', name, via }, params, options);
  }

  /** Any other request, such as `resources/read`. */
  forward(
    caller: EntitledCaller,
    to: { server: string; kind: Feature; method: string },
    params: Payload,
    options: CallOptions,
  ): Promise<Reply> {
    return this.run(caller, to, params, options);
  }

  private async run(
    caller: EntitledCaller,
    wanted: Wanted,
    params: Payload,
    options: CallOptions,
  ): Promise<Reply> {
    const { services } = this;
    const passage: Passage = {
      services,
      caller,
      wanted,
      params,
      options,
      startedAt: services.clock.elapsed(),
      target: null,
      consulted: [],
      approvedPin: null,
      sentAt: null,
      answer: null,
    };
    for (;;) {
      const found = visible(passage);
      if ('reason' in found) return this.deny(passage, found);
      const target = this.aim(passage, found);
      try {
        for (const { before } of STEPS) {
          const waiting = before?.(passage, target);
          if (!waiting) continue;
          await waiting;
          break;
        }
      } catch (error) {
        return this.conclude(passage, target, this.verdictOn(passage, target, error));
      }
      if (passage.answer)
        return this.conclude(passage, target, concludeAnswered(services.scrubber, passage.answer));
    }
  }

  /** An edit, or a look at a server that had not listed, may send a waiting call to another instance. */
  private aim(passage: Passage, { server, tool, label }: VisibleTarget): Target {
    const { caller, options, target: earlier } = passage;
    const instance = server.instanceFor(caller.session);
    if (earlier?.instance === instance) {
      earlier.call.label = label;
      return (passage.target = { server, instance, call: earlier.call, tool });
    }
    if (earlier) this.withdraw(earlier);
    // An approval does not carry over to another server's tool, even an identical one.
    if (earlier?.server !== server) passage.approvedPin = null;
    options.onAimed?.(server.name);
    const call = new Call(this.services.clock, caller, label, server.policy.timeout, options);
    return (passage.target = { server, instance, call, tool });
  }

  private withdraw({ instance, call }: Target): void {
    call.end();
    instance.breaker.settle(call, 'cancelled');
    instance.queue.leave(call);
  }

  /** If the tool went away while the call waited, the caller gets a failed result. If it never saw one, this throws. */
  private deny(passage: Passage, { server, label, reason, told }: Denial): Reply {
    const { caller, target } = passage;
    if (target?.tool) {
      const verdict = concludeUnanswered(this.services.scrubber, new Unanswered('refused', told), true);
      return this.conclude(passage, target, verdict);
    }
    if (target) this.withdraw(target);
    const { name: agent, project } = caller.session;
    this.services.activity.recordRefusal(server?.id ?? NO_SERVER, {
      kind: 'call',
      tool: label,
      agent,
      project,
      ms: 0,
      waitedMs: 0,
      outcome: 'refused',
      error: reason.message,
    });
    throw new TalariaError('not-found', told);
  }

  private verdictOn(
    { wanted, sentAt }: Passage,
    { server, instance, call }: Target,
    error: unknown,
  ): Verdict {
    let unanswered = error instanceof Unanswered ? error : callFailed(server.name, failureIn(error));
    if (sentAt !== null && call.signal.aborted && instance.queue.atServer.includes(call)) {
      instance.relay.abandon(call);
      const { silentMs } = call.deadline;
      if (
        unanswered.outcome === 'cancelled' &&
        silentMs >= Math.min(LONGEST_SILENCE_MS, server.policy.timeout * 500)
      ) {
        const values = { server: server.name, tool: call.label, seconds: Math.round(silentMs / 1000) };
        unanswered = new Unanswered('timeout', say('calls:gaveUp', values));
      }
    }
    return concludeUnanswered(this.services.scrubber, unanswered, wanted.kind === 'tool');
  }

  private conclude(passage: Passage, target: Target, verdict: Verdict): Reply {
    const { startedAt, sentAt } = passage;
    const ms = this.services.clock.elapsed() - (sentAt ?? startedAt);
    const blocked =
      verdict.error === null || sentAt === null ? null : target.instance.gate.explainCall(sentAt);
    const { answer, outcome, error } = blocked ? withNote(verdict, blocked) : verdict;
    // Spelt out, because V8 is slow to add members to a spread, and every call passes here.
    const conclusion = { answer, outcome, error, ms, waitedMs: (sentAt ?? startedAt) - startedAt };
    target.call.end();
    // In reverse, so that the call is on record before what it leads to, such as an open breaker.
    for (let index = STEPS.length; index-- > 0;) STEPS[index]?.after?.(passage, target, conclusion);
    return { answer, outcome, ms: tenths(ms), server: target.server.name };
  }
}
