// The program of the process that `IndexProcess` starts.
import { constants, setPriority } from 'node:os';
import type { HostMessage } from '#shared/contract/port';
import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { IndexRequest } from './index-process';
import { openIndex } from './open-index';

const [home = '', source = ''] = process.argv.slice(2);
const index = openIndex(home, source, process.env);
const running = new Map<number, AbortController>();

const send = (message: HostMessage): void =>
  void process.send?.(message, undefined, undefined, () => undefined);

async function answer(id: number, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    send({ type: 'result', id, value: await work(controller.signal) });
  } catch (error) {
    const { code, message, phrase } =
      error instanceof TalariaError
        ? error
        : new TalariaError('internal', say('errors:internal', { reason: messageOf(error) }));
    send({ type: 'error', id, error: { code, message, phrase } });
  } finally {
    running.delete(id);
  }
}

function receive(id: number, request: IndexRequest): unknown {
  switch (request.type) {
    case 'search':
      return answer(id, () => index.search(request.query, request.limit));
    case 'preview':
      return answer(id, () => index.preview(request.name));
    case 'sync':
      return answer(id, (signal) => index.sync(signal, (value) => send({ type: 'progress', id, value })));
    case 'entry':
      return answer(id, (signal) => index.entry(request.name, signal));
    case 'cancel':
      return running.get(id)?.abort();
  }
}

process.on('message', ({ id, request }: { id: number; request: IndexRequest }) => void receive(id, request));
// This also comes when the host is killed.
process.on('disconnect', () => void index.close().finally(() => process.exit()));

try {
  // On a busy machine, calls go first.
  setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
} catch {
  // It is lower than that already.
}
