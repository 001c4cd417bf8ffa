import type { ApprovalsView, Decision, PendingCall } from '#shared/approvals';
import type { CatalogTool, ToolDefinition } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { isReadOnly } from '#core/agents/tool-rights';
import { globMatcher } from '#core/base/glob';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import { scrubKnownInPayload, type Scrubber } from '#core/secrets/scrubber';
import type { ServerDefinition } from '#core/servers/definition';
import { Unanswered, type Call } from '#core/calls/call';

const PATIENCE_SECONDS = 300;
const SHOWN = { calls: 20, argumentCharacters: 20_000 };

/** The key that makes this tool's calls wait for the user, if any does. */
export function approvalRule(
  { policy, listing }: ServerDefinition,
  { utility, definition }: CatalogTool,
): 'tools.ask' | 'trust' | null {
  if (utility) return null;
  const isAsked = policy.tools.ask?.some((pattern) => globMatcher(pattern)(definition.name));
  const isDistrusted = policy.trust === 'untrusted' && !isReadOnly(definition);
  if (!(isAsked || isDistrusted) || listing.pins.allows(listing.asPinned(definition))) return null;
  return isAsked ? 'tools.ask' : 'trust';
}

interface WaitingCall {
  shown: PendingCall;
  args: Payload;
  server: ServerDefinition;
  tool: ToolDefinition;
  settle: (verdict: Decision | 'expired') => void;
}

/** The calls that wait for the user's yes or no. */
export class Approvals {
  readonly changed = new Emitter();
  private readonly waiting = new Map<number, WaitingCall>();
  private lastId = 0;

  constructor(
    private readonly clock: Clock,
    private readonly scrubber: Scrubber,
    /** Only the desktop app has someone to ask. */
    private readonly canAsk: boolean,
  ) {}

  get view(): ApprovalsView {
    return {
      calls: [...this.waiting.values()].slice(0, SHOWN.calls).map(({ shown }) => shown),
      waiting: this.waiting.size,
    };
  }

  /** Resolves if the user allows the call, and otherwise rejects with what its caller is told. */
  async request(
    server: ServerDefinition,
    tool: CatalogTool,
    call: Call,
    params: Payload,
    rule: string,
  ): Promise<void> {
    const values = {
      server: server.name,
      tool: call.label,
      rule,
      seconds: PATIENCE_SECONDS,
      limit: LIMITS.waitingCalls,
    };
    if (!this.canAsk) throw new Unanswered('refused', say('calls:approval.nobody', values));
    if (this.waiting.size >= LIMITS.waitingCalls)
      throw new Unanswered('refused', say('calls:approval.tooMany', values));
    call.signal.throwIfAborted();

    const args = params.member('arguments') ?? EMPTY_PAYLOAD;
    const shown = this.describe(server.id, tool, call, args);
    const verdict = await new Promise<Decision | 'expired'>((resolve) => {
      const settle: WaitingCall['settle'] = (outcome) => {
        cancelTimer();
        if (this.waiting.delete(shown.id)) this.changed.emit();
        resolve(outcome);
      };
      const cancelTimer = this.clock.after(PATIENCE_SECONDS * 1000, () => settle('expired'));
      call.signal.addEventListener('abort', () => settle('deny'));
      this.waiting.set(shown.id, {
        shown,
        args,
        server,
        tool: server.listing.asPinned(tool.definition),
        settle,
      });
      this.changed.emit();
    });
    call.signal.throwIfAborted();
    if (verdict === 'deny' || verdict === 'expired')
      throw new Unanswered('refused', say(`calls:approval.${verdict}`, values));
  }

  argumentsOf(id: number, withSecrets: boolean): string {
    const args = this.waiting.get(id)?.args;
    if (!args) throw new TalariaError('not-found', say('calls:approval.gone'));
    return (withSecrets ? args : scrubKnownInPayload(this.scrubber, args)).text;
  }

  /** A call that has ended meanwhile needs no decision, so an unknown id is no error. */
  decide(id: number, decision: Decision): void {
    const decided = this.waiting.get(id);
    decided?.settle(decision);
    if (!decided || decision !== 'always') return;
    const { listing } = decided.server;
    listing.pins.allow(decided.tool);
    listing.changed();
    for (const other of this.waiting.values()) {
      if (other.server === decided.server && listing.pins.allows(other.tool)) other.settle('once');
    }
  }

  private describe(server: string, { definition }: CatalogTool, call: Call, args: Payload): PendingCall {
    const { text } = scrubKnownInPayload(this.scrubber, args);
    return {
      id: ++this.lastId,
      server,
      tool: definition.name,
      description: this.scrubber.scrub(definition.description ?? '').slice(0, 500),
      agent: call.caller.session.name,
      project: call.caller.session.project,
      arguments: text.slice(0, SHOWN.argumentCharacters),
      hasSecrets: text !== args.text,
      omitted: Math.max(0, text.length - SHOWN.argumentCharacters),
      expiresAt: this.clock.now() + PATIENCE_SECONDS * 1000,
    };
  }
}
