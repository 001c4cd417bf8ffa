import { TalariaError } from '../errors';
import { say } from '../message';
import type { InputOf, MethodName, OutputOf, ProgressOf } from './index';
import type { ClientPort, HostMessage } from './port';

export interface MethodOptions<Name extends MethodName> {
  signal?: AbortSignal;
  onProgress?: (progress: ProgressOf<Name>) => void;
}

/** Each call says what it expects. The host is ours, so its answers are not checked again. */
interface RunningCall {
  receive(message: HostMessage): void;
}

/** Calls the host's methods over a port. A failed call rejects with a `TalariaError`. */
export class HostClient {
  private readonly running = new Map<number, RunningCall>();
  private nextId = 0;
  private lost: TalariaError | undefined;

  constructor(private readonly port: ClientPort) {
    port.onMessage((message) => this.running.get(message.id)?.receive(message));
  }

  get isWaiting(): boolean {
    return this.running.size > 0;
  }

  call<Name extends MethodName>(
    method: Name,
    input: InputOf<Name>,
    { signal, onProgress }: MethodOptions<Name> = {},
  ): Promise<OutputOf<Name>> {
    const id = ++this.nextId;
    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        this.port.send({ type: 'cancel', id });
        this.fail(id, new TalariaError('cancelled', say('errors:cancelled')));
      };
      const receive = (message: HostMessage<OutputOf<Name>, ProgressOf<Name>>): void => {
        if (message.type === 'progress') {
          onProgress?.(message.value);
          return;
        }
        this.running.delete(id);
        signal?.removeEventListener('abort', cancel);
        if (message.type === 'result') resolve(message.value);
        else reject(new TalariaError(message.error.code, message.error, { about: message.error.about }));
      };
      this.running.set(id, { receive });
      if (this.lost) this.fail(id, this.lost);
      else if (signal?.aborted) cancel();
      else {
        signal?.addEventListener('abort', cancel);
        this.port.send({ type: 'call', id, method, input });
      }
    });
  }

  /** Fails every running and later call, because the port has closed. */
  disconnected(why = new TalariaError('unavailable', say('errors:hostGone'), { about: 'host' })): void {
    this.lost ??= why;
    for (const id of this.running.keys()) this.fail(id, this.lost);
  }

  private fail(id: number, error: TalariaError): void {
    this.running.get(id)?.receive({ type: 'error', id, error });
  }
}
