import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { sleep, type Clock } from '#core/base/clock';
import { Payload } from '#core/base/payload';
import { within } from '#core/base/waiting';
import type { Connection } from '#core/connections/connection';
import type { AskableAgent } from '#core/questions/question';
import type { Answer } from '#core/protocol/codec';
import { folderOf, type Place } from './placement';

/** An agent that never answers holds up the first call no longer. */
const PATIENCE_MS = 5000;
/** Servers check their roots on disk before they use them, and nothing tells when they are done. */
const MOMENT_MS = 150;

/** Which folders one instance is told to work in. */
export class Roots {
  private answering: Promise<unknown> | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly place: Place,
  ) {}

  /** Whether Talaria names the roots itself: the instance has a folder, and no agent of its own to ask. */
  get areTalarias(): boolean {
    return !this.place.session?.agent && folderOf(this.place) !== null;
  }

  /** `undefined` when it has none. `caller` is the agent of the call that asks, if it is safe to ask. */
  answer(caller: AskableAgent | null, params: Payload, signal: AbortSignal): Promise<Answer> | undefined {
    const { session } = this.place;
    const agent = this.areTalarias ? null : (caller ?? session?.agent);
    if (!this.areTalarias && !agent?.capabilities.roots) return undefined;
    const answer =
      agent && (agent === caller || session?.canBeAsked)
        ? agent.ask('roots/list', params, signal)
        : Promise.resolve(this.ownAnswer());
    return (this.answering = answer);
  }

  /** Resolves once a server that asked as it started has had the answer, and a moment to apply it. */
  async applied(connection: Connection, signal: AbortSignal): Promise<void> {
    const { clock, answering } = this;
    if (!answering) return;
    await within(clock, PATIENCE_MS, answering);
    // The pong shows that a server which is short of CPU has read as far as the answer.
    await sleep(clock, 0, signal);
    await within(clock, PATIENCE_MS, connection.ping(signal)).catch(() => undefined);
    await sleep(clock, MOMENT_MS, signal);
    this.answering = undefined;
  }

  private ownAnswer(): Answer {
    const folder = folderOf(this.place);
    const roots = folder === null ? [] : [{ uri: pathToFileURL(folder).href, name: basename(folder) }];
    return { result: Payload.of({ roots }) };
  }
}
