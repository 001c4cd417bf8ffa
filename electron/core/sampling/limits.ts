import type { SamplingPolicy } from '#shared/config';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { RefusalReason, SamplingView } from '#shared/sampling';
import type { Clock } from '#core/base/clock';
import { estimateInput } from './estimate';
import type { Ledger } from './ledger';
import { RateWindow } from './rate-window';
import { SamplingRefusal } from './refusal';
import { toolUseIds, type SamplingRequest } from './request';
import { ToolRounds } from './tool-rounds';

/** Permission for one request. What it may cost is held until it is settled. */
export interface Permit {
  maxTokens: number;
  /** An estimate. */
  inputTokens: number;
  roundsBefore: number;
  first: boolean;
}

const inSeconds = (ms: number): number => Math.ceil(ms / 1000);

const tooManyRounds = ({ max_tool_rounds: count }: SamplingPolicy): SamplingRefusal =>
  new SamplingRefusal(
    'tool-rounds',
    count === 0 ? say('sampling:refused.noTools') : say('sampling:refused.rounds', { count }),
  );

/** One server's limits. They belong to its name, so neither a new connection nor a reload resets them. */
export class SamplingLimits {
  private readonly window: RateWindow;
  private readonly rounds = new ToolRounds();
  private heldTokens = 0;

  constructor(
    private readonly clock: Clock,
    private readonly ledger: Ledger,
    private readonly server: string,
    onSlide: () => void,
  ) {
    this.window = new RateWindow(clock, onSlide);
  }

  /** Checks and takes in one synchronous step, which is what keeps the limits exact. Throws a `SamplingRefusal`. */
  admit(policy: SamplingPolicy, request: SamplingRequest): Permit {
    const { max_rpm, max_tokens_cap, max_tokens_per_day, max_tool_rounds } = policy;
    const roundsBefore = this.rounds.before(request);
    const certainRounds = roundsBefore + (request.toolChoice?.mode === 'required' ? 1 : 0);
    if (certainRounds > max_tool_rounds) throw tooManyRounds(policy);

    if (this.window.used >= max_rpm) {
      const seconds = inSeconds(this.window.msToNextSlot(max_rpm) ?? 0);
      const message = say('sampling:refused.rate', { count: max_rpm, seconds });
      throw new SamplingRefusal('rate', message, { retryAfterSeconds: seconds });
    }

    const { tokens, hasSampled } = this.ledger.today(this.server);
    const inputTokens = estimateInput(request);
    const left = max_tokens_per_day - tokens - this.heldTokens - inputTokens;
    if (left < 1) {
      const values = { used: tokens + this.heldTokens, limit: max_tokens_per_day, needed: inputTokens };
      // What running requests hold and do not spend comes back when they end.
      const isOnlyHeld = left + this.heldTokens >= 1;
      const retryAfterSeconds = inSeconds(isOnlyHeld ? policy.timeout * 1000 : this.ledger.msToMidnight);
      throw new SamplingRefusal('daily-tokens', say('sampling:refused.daily', values), { retryAfterSeconds });
    }

    const maxTokens = Math.floor(Math.min(request.maxTokens ?? Infinity, max_tokens_cap, left));
    this.heldTokens += inputTokens + maxTokens;
    this.window.take();
    this.ledger.update(this.server, ({ requests }) => ({ requests: requests + 1, hasSampled: true }));
    return { maxTokens, inputTokens, roundsBefore, first: !hasSampled };
  }

  /** After its last round a loop may still get its final answer, but no more tool use. Throws a `SamplingRefusal`. */
  admitAnswer(policy: SamplingPolicy, { roundsBefore }: Permit, content: JsonObject[]): void {
    const ids = toolUseIds(content);
    if (ids.length > 0 && roundsBefore >= policy.max_tool_rounds) throw tooManyRounds(policy);
    this.rounds.remember(ids, roundsBefore + 1);
  }

  settle({ inputTokens, maxTokens }: Permit, spent: number): void {
    this.heldTokens -= inputTokens + maxTokens;
    this.ledger.update(this.server, ({ tokens }) => ({ tokens: tokens + spent }));
  }

  countRefusal(reason: RefusalReason): void {
    this.ledger.update(this.server, ({ refusals }) => ({
      refusals: { ...refusals, [reason]: (refusals[reason] ?? 0) + 1 },
    }));
  }

  view(policy: SamplingPolicy): SamplingView {
    const { requests, tokens, refusals } = this.ledger.today(this.server);
    const ms = this.window.msToNextSlot(policy.max_rpm);
    return {
      used: this.window.used,
      ...policy,
      next_slot_at: ms === null ? null : Math.round(this.clock.now() + ms),
      requests_today: requests,
      tokens_today: tokens,
      refusals_today: refusals,
    };
  }

  stop(): void {
    this.window.stop();
  }
}
