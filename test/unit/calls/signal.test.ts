import { expect, test } from 'vitest';
import { Aborter, onAbort, toAbortSignal } from '#core/base/signal';

// The light one is held to what the real one does.
test.each([Aborter, AbortController])(
  '%o tells each listener once, and keeps the first reason',
  (Controller) => {
    const controller = new Controller();
    const { signal } = controller;
    const heard = [];
    onAbort(signal, () => {
      heard.push('first');
      dropThird();
    });
    onAbort(signal, () => heard.push('second'));
    const dropThird = onAbort(signal, () => heard.push('third'));
    const real = toAbortSignal(signal);
    signal.throwIfAborted();

    const reason = new Error('enough');
    controller.abort(reason);
    controller.abort(new Error('again'));
    signal.addEventListener('abort', () => heard.push('too late'));
    onAbort(signal, () => heard.push('at once'));

    expect(heard).toEqual(['first', 'second', 'at once']);
    expect(() => signal.throwIfAborted()).toThrow(reason);
    expect(real.reason).toBe(reason);
  },
);
