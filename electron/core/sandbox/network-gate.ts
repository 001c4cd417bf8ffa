import { rulesOf, type ServerConfig } from '#shared/config';
import { failure, type Cause, type Failure } from '#shared/failure';
import { say, type Message } from '#shared/message';
import { canonicalHost, ruleFor } from '#shared/sandbox';
import { hostAndPort } from '#shared/sandbox-view';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { Scrubber } from '#core/secrets/scrubber';
import type { HostLog } from './host-log';
import { allowsHost, isLocalName } from './hosts';

const MOST_NAMED = 3;
/** Stands for a name that is no host's. No host is spelt like it. */
const NOT_A_HOST = '(invalid)';
/** What a blocked connection does to a server that is starting. */
const SYMPTOMS: Cause[] = ['exited', 'registry-unreachable', 'timeout', 'unexpected'];

export interface GateServices {
  clock: Clock;
  scrubber: Scrubber;
  /** Where the gateway listens. */
  ownPorts: () => number[];
}

export interface GateOptions {
  /** The entry as it is now, so that an edit holds for the next connection. */
  config: () => ServerConfig;
  project: string | null;
  /** A trial leaves no trace. */
  log: HostLog | null;
}

export const networkOf = (config: ServerConfig): string[] => rulesOf(config)?.network ?? [];

/** Decides where one confined instance may connect, and remembers what it was last refused. */
export class NetworkGate {
  /** A rule has been taken away, so a connection that is open may no longer be allowed. */
  readonly narrowed = new Emitter();
  /** The rules under which a connection was last allowed. */
  private inForce: string[] = [];
  /** By `clock.elapsed`, oldest first. */
  private lastRefused: { name: string; rule: string | null; at: number }[] = [];

  constructor(
    private readonly services: GateServices,
    private readonly options: GateOptions,
  ) {}

  readonly mayConnect = (asked: string, port: number, isPublic: boolean): boolean => {
    const { clock, scrubber, ownPorts } = this.services;
    const { config, log, project } = this.options;
    const canonical = canonicalHost(asked);
    // A name can carry a secret out, and the scrubber would not know it once its case has changed.
    const hidden = scrubber.scrubKnown(asked);
    const host = canonical === null ? NOT_A_HOST : hidden === asked ? canonical : hidden;
    const isLocal = !isPublic || isLocalName(host);
    // Any name or address of this machine may lead to the gateway.
    const isTalaria = isLocal && ownPorts().includes(port);
    if (!isTalaria && allowsHost(networkOf(config()), asked, port, isPublic)) {
      this.inForce = networkOf(config());
      log?.noteReached(host, port);
      return true;
    }
    const name = hostAndPort({ host, port });
    const rule = host === canonical && !isTalaria ? ruleFor(host, port) : null;
    const others = this.lastRefused.filter((earlier) => earlier.name !== name);
    this.lastRefused = [...others, { name, rule, at: clock.elapsed() }].slice(-MOST_NAMED);
    log?.noteRefused({ host, port, rule, isPublic: !isLocal }, project);
    return false;
  };

  rulesChanged(): void {
    const rules = networkOf(this.options.config());
    if (this.inForce.every((rule) => rules.includes(rule))) return;
    this.inForce = [];
    this.narrowed.emit();
  }

  /** For a call that was sent at `since` and has failed. It names no command, which an agent might run by itself. */
  explainCall(since: number): Message | null {
    const hosts = this.refusedSince(since);
    return hosts ? say('sandbox:blockedCall', { hosts }) : null;
  }

  /** The failure of a start that began at `since`, with what was blocked meanwhile. */
  explainStart(symptom: Failure, since: number): Failure {
    const hosts = this.refusedSince(since);
    if (!hosts || !SYMPTOMS.includes(symptom.cause)) return symptom;
    const values = { hosts, reason: symptom.summary, next: symptom.nextStep };
    const rules = this.lastRefused.flatMap(({ rule, at }) => (at >= since && rule !== null ? rule : []));
    return { ...failure('sandbox-blocked', values, symptom.evidence), hostRules: [...new Set(rules)] };
  }

  private refusedSince(since: number): string {
    return this.lastRefused.flatMap(({ name, at }) => (at >= since ? name : [])).join(', ');
  }
}
