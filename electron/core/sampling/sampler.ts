import type { ActivityDetail } from '#shared/activity';
import type { SamplingPolicy } from '#shared/config';
import { messageOf, TalariaError } from '#shared/errors';
import { mapValues, say } from '#shared/message';
import type { SamplingRecord, SamplingView } from '#shared/sampling';
import type { ActivityLog } from '#core/activity/activity-log';
import type { Cancel, Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { Payload } from '#core/base/payload';
import type { Network } from '#core/base/network';
import type { Question } from '#core/questions/question';
import { scrubPayload, type Scrubber } from '#core/secrets/scrubber';
import { withTimeLimit } from '#core/base/waiting';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { agentResponder } from './agent-responder';
import { SamplingLimits } from './limits';
import { chooseModel, requireAllowed } from './choose-model';
import { Ledger } from './ledger';
import type { ModelStore } from './model/model-store';
import { SamplingRefusal } from './refusal';
import { blocksOf, readRequest, type SamplingRequest } from './request';
import type { Responder } from './responder';

export interface SamplerServices {
  clock: Clock;
  network: Network;
  home: string;
  models: ModelStore;
  activity: ActivityLog;
  scrubber: Scrubber;
}

/** MCP's code for a sampling request that the user's side turned down. */
const REJECTED = -1;
const RECORDED_LENGTH = 500;

class TimedOut extends TalariaError {}

function refusalAnswer({ reason, message, data }: SamplingRefusal): Answer {
  const code = reason === 'invalid' ? CODE.invalidParams : REJECTED;
  return { error: Payload.of({ code, message, data: { reason, ...data } }) };
}

/** The one path of every sampling request: read → choose who answers → limits → ask → record. */
export class Sampler {
  /** Names the server whose `view` has changed. */
  readonly changed = new Emitter<[string]>();
  private readonly ledger: Ledger;
  private readonly limitsByServer = new Map<string, SamplingLimits>();
  private cancelNewDay: Cancel | undefined;

  constructor(private readonly services: SamplerServices) {
    this.ledger = new Ledger(services.home, services.clock);
  }

  load(): void {
    this.ledger.load();
  }

  async stop(): Promise<void> {
    this.cancelNewDay?.();
    for (const limits of this.limitsByServer.values()) limits.stop();
    await this.ledger.saved();
  }

  start(): void {
    this.cancelNewDay = this.services.clock.after(this.ledger.msToMidnight, () => {
      for (const server of this.limitsByServer.keys()) this.changed.emit(server);
      this.start();
    });
  }

  view(server: string, policy: SamplingPolicy): SamplingView {
    return this.limitsOf(server).view(policy);
  }

  async answer(question: Question): Promise<Answer> {
    const { clock, activity, scrubber } = this.services;
    const { server, signal } = question;
    const startedAt = clock.elapsed();
    const record: Omit<SamplingRecord, 'ms' | 'error'> = {
      outcome: 'ok',
      reason: null,
      via: null,
      model: null,
      tokens: 0,
      first: false,
    };
    const answer = await this.sample(question, record).catch((error: unknown) => {
      if (error instanceof SamplingRefusal) {
        Object.assign(record, { outcome: 'refused', reason: error.reason, problem: error.problem });
        this.limitsOf(server).countRefusal(error.reason);
        return refusalAnswer(error);
      }
      record.outcome = signal.aborted ? 'cancelled' : error instanceof TimedOut ? 'timeout' : 'error';
      if (signal.aborted) record.problem = say('errors:cancelled');
      else if (error instanceof TalariaError) record.problem = error;
      return errorAnswer(CODE.internalError, record.problem?.message ?? messageOf(error));
    });
    const error = answer.error && scrubPayload(scrubber, answer.error);
    const recorded = (text: string): string => scrubber.scrub(text).slice(0, RECORDED_LENGTH);
    const detail: ActivityDetail = {
      kind: 'sampling',
      ...record,
      model: record.model && recorded(record.model),
      ms: Math.round(clock.elapsed() - startedAt),
      error: error ? String(error.value.message).slice(0, RECORDED_LENGTH) : null,
      ...(record.problem && { problem: mapValues(record.problem, recorded) }),
    };
    // `max_rpm` bounds the requests that are passed on, and nothing bounds the others.
    if (record.via) activity.record(server, detail);
    else activity.recordThrottled(server, detail);
    this.changed.emit(server);
    return error ? { error } : answer;
  }

  /** Fills in `record` as it goes, so that a request that fails midway is recorded as far as it came. */
  private async sample(question: Question, record: Partial<SamplingRecord>): Promise<Answer> {
    const { server, signal } = question;
    const policy = question.policy.sampling;
    if (!policy.enabled) throw new SamplingRefusal('disabled', say('sampling:refused.disabled'));
    const request = readRequest(question.params.value);
    const { via, model, complete } = await this.responderFor(question, request);
    signal.throwIfAborted();
    const limits = this.limitsOf(server);
    const permit = limits.admit(policy, request);
    Object.assign(record, { via, model, first: permit.first });
    this.changed.emit(server);

    const expired = new TimedOut('failed', say('sampling:timeout', { seconds: policy.timeout }));
    try {
      const { answer, tokens, problem } = await withTimeLimit(
        this.services.clock,
        policy.timeout,
        signal,
        expired,
        (limited) => complete(permit, limited),
      );
      record.tokens = tokens;
      if (answer.error) Object.assign(record, { outcome: 'error' }, problem && { problem });
      else {
        record.model ??= String(answer.result.value.model);
        requireAllowed(policy, record.model);
        limits.admitAnswer(policy, permit, blocksOf(answer.result.value.content));
      }
      return answer;
    } catch (error) {
      // A provider may finish and bill a request that was cut short, and never says how much.
      if (error === expired || signal.aborted) record.tokens = permit.inputTokens + permit.maxTokens;
      throw error;
    } finally {
      limits.settle(permit, record.tokens ?? 0);
    }
  }

  private async responderFor(question: Question, request: SamplingRequest): Promise<Responder> {
    const { models, network } = this.services;
    const { view } = models;
    if (view.source === 'none') return agentResponder(question, request, view.reason);
    const model = chooseModel(question.policy.sampling, request, view);
    // Loaded late, because it brings the model SDK.
    const { modelResponder } = await import('./model-responder');
    return modelResponder(network, models, model, question.params);
  }

  private limitsOf(server: string): SamplingLimits {
    const limits =
      this.limitsByServer.get(server) ??
      new SamplingLimits(this.services.clock, this.ledger, server, () => this.changed.emit(server));
    this.limitsByServer.set(server, limits);
    return limits;
  }
}
