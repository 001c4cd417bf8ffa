import { Buffer } from 'node:buffer';
import { messageOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { TRAFFIC_LIMITS, type Direction } from '#shared/traffic';
import type { Clock } from '#core/base/clock';
import { InFlight } from '#core/base/in-flight';
import type { Incoming } from '#core/connections/rpc/messages';
import type { OnDelivery, Sender, Tap, TappedCall } from '#core/connections/rpc/tap';
import { decode } from '#core/protocol/codec';
import type { Scrubber } from '#core/secrets/scrubber';
import type { RecordedRequest, Recorded, Recording } from './recording';

/** The instance that a connection belongs to. */
export interface TappedInstance {
  instance: number | null;
  project: string | null;
  /** Set when it serves one session alone. */
  session: Sender | null;
}

type Facts = Partial<
  Pick<Recorded, 'id' | 'about' | 'status' | 'isFailure'> & { method: string; sender: Sender }
>;

const LONGEST_NAME = 200;
const LONGEST_FAILURE = 2000;

/** A slice would keep all of a long text alive, and a copy does not. */
const shortened = (text: string, most: number): string =>
  text.length > most ? Buffer.from(`${text.slice(0, most)}…`).toString() : text;

/** Notes one connection's messages, and pairs answers with requests. It runs within every call, so it reads none. */
export class ConnectionTap implements Tap {
  /** Talaria's own by their number, and the server's by the text of their id. */
  private readonly openRequests = new InFlight<{ id: number | string; cause: RecordedRequest }>();

  constructor(
    private readonly services: { clock: Clock; scrubber: Scrubber },
    readonly recording: Recording,
    private readonly source: TappedInstance,
  ) {}

  called({ id, method, text, options }: TappedCall): void {
    this.open(id, this.note('request', 'to-server', text, { method, sender: options.sender }));
  }

  failed({ id, status }: TappedCall, error: unknown): void {
    this.receipt(this.close(id), status, error);
  }

  sent(text: string): OnDelivery {
    const message = decode(text);
    if (typeof message === 'string' || Array.isArray(message)) return () => undefined;
    const { id, method, whole } = message;
    const kind = method !== undefined ? 'notification' : 'error' in whole.value ? 'error' : 'result';
    const key = id && shortened(id, LONGEST_NAME);
    const cause = this.note(kind, 'to-server', text, { method, id: key, about: this.close(key) });
    return (status, error) => {
      if (status !== undefined || error !== undefined) this.receipt(cause, status, error);
    };
  }

  received(message: Incoming, call: TappedCall | undefined): void {
    const [sender, status] = [call?.options.sender, call?.status];
    if (message.kind === 'junk') this.note('junk', 'from-server', message.text, { sender, status });
    else if (message.kind === 'answer') {
      const id = message.id ?? call?.id;
      const { result } = message.answer ?? {};
      const isFailure = !result || result.value.isError === true;
      const facts = { id, about: this.close(id), sender, status, isFailure };
      this.note(result ? 'result' : 'error', 'from-server', message.text, facts);
    } else {
      const id = message.kind === 'request' ? shortened(message.id, LONGEST_NAME) : undefined;
      const facts = { id, method: shortened(message.method, LONGEST_NAME), sender, status };
      const cause = this.note(message.kind, 'from-server', message.text, facts);
      if (id !== undefined) this.open(id, cause);
    }
  }

  private open(id: number | string, cause: RecordedRequest): void {
    this.openRequests.add({ id, cause });
    // A request that its server withdraws is never answered.
    if (this.openRequests.size > 2 * LIMITS.waitingCalls) this.close(this.openRequests.oldest?.id);
  }

  private close(id: number | string | undefined): RecordedRequest | undefined {
    const request = this.openRequests.find((open) => open.id === id);
    if (request) this.openRequests.delete(request);
    return request?.cause;
  }

  private receipt(about: RecordedRequest | undefined, status: number | undefined, error: unknown): void {
    const failure = error === undefined ? '' : shortened(messageOf(error), LONGEST_FAILURE);
    if (about) this.note('receipt', 'from-server', failure, { about, status });
  }

  private note(kind: Recorded['kind'], direction: Direction, text: string, facts: Facts): RecordedRequest {
    const { recording, source, services } = this;
    const { about } = facts;
    const sender = facts.sender ?? source.session;
    const isCut = text.length > TRAFFIC_LIMITS.messageLength;
    // Bytes, because a text may be a slice that keeps a far longer one alive.
    const body = Buffer.from(isCut ? text.slice(0, TRAFFIC_LIMITS.messageLength) : text);
    const cause: RecordedRequest = {
      number: recording.nextNumber,
      elapsed: services.clock.elapsed(),
      method: facts.method ?? about?.method,
      agent: sender?.name ?? about?.agent ?? null,
      project: sender?.project ?? about?.project ?? source.project,
    };
    recording.add({
      cause,
      kind,
      direction,
      time: services.clock.now(),
      id: facts.id,
      about,
      status: facts.status,
      isFailure: facts.isFailure ?? kind === 'error',
      instance: source.instance,
      bytes: isCut ? Buffer.byteLength(text) : body.length,
      isCut,
      body,
      secrets: services.scrubber.known,
    });
    return cause;
  }
}
