import { isObject, type JsonObject } from '#shared/json';
import { META } from '#core/protocol/meta';
import { factsOf, LISTS } from '#core/protocol/methods';
import { errorLine, idText, notificationLine, resultLine, type MessageHead } from './message-heads';

const LISTEN = 'subscriptions/listen';
const REPLAY_ID = 'talaria-bridge-replay-';

/** A request without its payload, which may be large. */
interface Pending {
  method: string;
  /** The message's parameters, kept if it sets something up that a later host must be told too. */
  setup: JsonObject | undefined;
  stateless: boolean;
}

interface Listen {
  text: string;
  filter: JsonObject;
  acknowledged: boolean;
}

const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** What an agent and the host have said to each other, as far as it matters when another host takes over. */
export class SessionRecord {
  private readonly pending = new Map<string, Pending>();
  /** The ids of the host's requests that the agent has yet to answer. */
  private readonly questions = new Set<string>();
  private readonly listens = new Map<string, Listen>();
  private readonly subscriptions = new Set<unknown>();
  private handshake: { params: JsonObject; capabilities: JsonObject } | undefined;
  private logLevel: unknown;

  get awaitsAnswers(): boolean {
    return this.pending.size > 0;
  }

  /** Takes note of a message from the agent, and says whether it is for the present host. */
  fromAgent({ id, method, params, text }: MessageHead): boolean {
    if (method === undefined) return id === undefined || this.questions.delete(id);
    if (id === undefined) {
      const cancelled = method === 'notifications/cancelled' ? idText(params.requestId) : undefined;
      if (cancelled !== undefined && !this.pending.delete(cancelled)) this.listens.delete(cancelled);
    } else if (method === LISTEN) {
      this.listens.set(id, { text, filter: objectOf(params.notifications), acknowledged: false });
    } else {
      const stateless = META.version in objectOf(params._meta);
      this.pending.set(id, { method, setup: factsOf(method).setsUp ? params : undefined, stateless });
    }
    return true;
  }

  /** Takes note of a message from the host, and says whether it is for the agent. */
  fromHost({ id, method, params, result }: MessageHead): boolean {
    if (method === 'notifications/subscriptions/acknowledged') return this.acknowledge(params);
    if (method === 'notifications/cancelled') this.questions.delete(idText(params.requestId) ?? '');
    if (id === undefined) return true;
    if (method !== undefined) {
      this.questions.add(id);
      return true;
    }
    const request = this.pending.get(id);
    if (request?.setup && result) this.remember(request.method, request.setup, result);
    if (!this.pending.delete(id)) this.listens.delete(id);
    return !id.startsWith(`"${REPLAY_ID}`);
  }

  /** The lines that tell the agent that nothing it waits for will come. None of it is ever sent again. */
  abandon(reason: string): string {
    const answers = [...this.pending].map(([id, { method, stateless }]) => {
      // The bridge itself is alive, and an agent whose ping fails would end it.
      if (method === 'ping') return resultLine(id, {});
      if (method !== 'tools/call') return errorLine(id, reason);
      const content = [{ type: 'text', text: reason }];
      return resultLine(id, { content, isError: true, ...(stateless && { resultType: 'complete' }) });
    });
    const withdrawn = [...this.questions].map((id) => notificationLine('cancelled', `{"requestId":${id}}`));
    this.pending.clear();
    this.questions.clear();
    return [...answers, ...withdrawn].join('');
  }

  /** The lines that tell the host that an agent which has stopped writing will answer nothing. */
  declineQuestions(reason: string): string {
    const answers = [...this.questions].map((id) => errorLine(id, reason));
    this.questions.clear();
    return answers.join('');
  }

  /** The request that opens the session again, unless the agent's protocol has no sessions. */
  greeting(): string | undefined {
    return this.handshake && replayed('initialize', this.handshake.params, 'hello');
  }

  /** The lines that follow the greeting's answer, and bring a new host to where the last one was. */
  setup(): string {
    const lines = [...this.subscriptions].map((uri, index) =>
      replayed('resources/subscribe', { uri }, index),
    );
    if (this.logLevel !== undefined)
      lines.unshift(replayed('logging/setLevel', { level: this.logLevel }, 'level'));
    if (this.handshake) lines.unshift(notificationLine('initialized'));
    return [...lines, ...[...this.listens.values()].map(({ text }) => `${text}\n`)].join('');
  }

  /** The lines that make the agent fetch its lists again, since a new host may offer other things. */
  listsChanged(): string {
    const capabilities = this.handshake?.capabilities ?? {};
    return LISTS.flatMap((list) => {
      const method = `${list}/list_changed`;
      const listening = [...this.listens].filter(
        ([, { filter, acknowledged }]) => acknowledged && filter[`${list}ListChanged`] === true,
      );
      return [
        ...(list in capabilities ? [notificationLine(method)] : []),
        ...listening.map(([id]) => notificationLine(method, `{"_meta":{"${META.subscription}":${id}}}`)),
      ];
    }).join('');
  }

  /** The agent hears only the first host's acknowledgement. */
  private acknowledge(params: JsonObject): boolean {
    const listen = this.listens.get(idText(objectOf(params._meta)[META.subscription]) ?? '');
    if (listen?.acknowledged) return false;
    if (listen) listen.acknowledged = true;
    return true;
  }

  private remember(method: string, params: JsonObject, result: JsonObject): void {
    if (method === 'initialize') this.handshake = { params, capabilities: objectOf(result.capabilities) };
    else if (method === 'logging/setLevel') this.logLevel = params.level;
    else if (method === 'resources/subscribe') this.subscriptions.add(params.uri);
    else this.subscriptions.delete(params.uri);
  }
}

function replayed(method: string, params: JsonObject, label: string | number): string {
  return `${JSON.stringify({ jsonrpc: '2.0', id: `${REPLAY_ID}${label}`, method, params })}\n`;
}
