import type { Readable, Writable } from 'node:stream';
import pLimit from 'p-limit';
import { messageOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { idAtEitherEnd } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import words from '../../../shared/locales/en/bridge.json';
import { BridgeRefused, type HostFinder, type HostLink } from './host-finder';
import { linesOf, send, type Line } from './lines';
import { headsIn, errorLine, type MessageHead } from './message-heads';
import { SessionRecord } from './session-record';

const LOOK_AGAIN_MS = 1000;
const READER_CHECK_MS = 1000;

/** Only a request starts a host. A ping, a notification or an answer does not. */
const needsHost = ({ id, method }: MessageHead): boolean =>
  id !== undefined && method !== undefined && method !== 'ping';

/** Carries one agent's lines to the host and back, through any number of hosts. */
export class Bridge {
  private readonly session = new SessionRecord();
  private link: HostLink | undefined;
  private readonly inTurn = pLimit(1);
  private inputEnded = false;
  private finish: (refusal?: BridgeRefused) => void = () => undefined;

  constructor(
    private readonly finder: HostFinder,
    private readonly output: Writable,
  ) {}

  /** Resolves when `input` has ended and all that it asked is answered. Rejects if no host will have the bridge. */
  async run(input: Readable): Promise<void> {
    await this.attach(() => this.finder.findOrStart());
    await new Promise<void>((resolve, reject) => {
      this.finish = (refusal) => (refusal ? reject(refusal) : resolve());
      this.readAgent(input).catch(reject);
    });
  }

  private async readAgent(input: Readable): Promise<void> {
    for await (const line of linesOf(input, LIMITS.messageBytes)) await this.forward(line);
    this.inputEnded = true;
    // A dead agent shows only when a write to it fails. So write a space, which is harmless before JSON.
    setInterval(() => this.session.awaitsAnswers && this.output.write(' '), READER_CHECK_MS).unref();
    this.windDown();
  }

  private async forward({ bytes, tooLong, ended }: Line): Promise<void> {
    if (tooLong)
      return send(this.output, errorLine(idAtEitherEnd(tooLong), words.tooLarge, CODE.invalidRequest));
    const heads = headsIn(bytes);
    let failure: unknown = words.hostLost;
    if (!this.link && heads.some(needsHost))
      await this.attach(() => this.finder.findOrStart()).catch((error: unknown) => (failure = error));

    const stale = heads.filter((head) => !this.session.fromAgent(head));
    if (!this.link) await send(this.output, this.session.abandon(messageOf(failure)));
    else if (stale.length === 0 || stale.length < heads.length)
      await send(this.link.socket, ended ? bytes : `${bytes.toString()}\n`);
    if (failure instanceof BridgeRefused) this.finish(failure);
  }

  private async deliver({ bytes, ended }: Line): Promise<void> {
    // Half a line from a host that was killed would spoil the agent's next one.
    if (!ended) return;
    const own = headsIn(bytes).filter((head) => !this.session.fromHost(head));
    if (own.length === 0) await send(this.output, bytes);
    this.windDown();
  }

  private async readHost({ lines, socket }: HostLink): Promise<void> {
    for await (const line of lines) await this.deliver(line);
    socket.destroy();
    this.link = undefined;
    this.finder.lost();
    this.output.write(this.session.abandon(words.hostLost));
    this.windDown();
    this.watchForHost();
  }

  /** Notifications resume when a host returns, whether or not the agent asks for anything. */
  private watchForHost(): void {
    setTimeout(() => {
      this.attach(() => this.finder.find())
        .catch((error: unknown) => error instanceof BridgeRefused && this.finish(error))
        .finally(() => this.link ?? this.watchForHost());
    }, LOOK_AGAIN_MS);
  }

  /** One attempt at a time, since a request and the watch may both want a host. */
  private attach(find: () => Promise<HostLink | undefined>): Promise<void> {
    return this.inTurn(async () => {
      const link = this.link ? undefined : await find();
      if (!link || !(await this.greet(link))) return;
      link.socket.write(this.session.setup());
      this.output.write(this.session.listsChanged());
      this.link = link;
      void this.readHost(link);
    });
  }

  /** Opens the agent's session on a new host. Returns `false` if that host has gone too. */
  private async greet({ socket, lines }: HostLink): Promise<boolean> {
    const greeting = this.session.greeting();
    if (greeting === undefined) return true;
    socket.write(greeting);
    return !(await lines.next()).done;
  }

  private windDown(): void {
    if (!this.inputEnded) return;
    if (this.session.awaitsAnswers) this.link?.socket.write(this.session.declineQuestions(words.agentGone));
    else this.finish();
  }
}
