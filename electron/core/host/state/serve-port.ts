import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import type { Handlers, HandlerContext } from '#shared/contract/declare';
import { contract, type Contract, type MethodName } from '#shared/contract/index';
import { clientMessageSchema, type HostMessage, type HostPort } from '#shared/contract/port';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Scrubber } from '#core/secrets/scrubber';
import { toErrorValue } from '../error-value';

export type ClientOrigin = HandlerContext<unknown>['origin'];

// Both tables are indexed by one type parameter, which is how TypeScript pairs a schema with its handler.
type Inputs = { [Name in MethodName]: z.output<Contract[Name]['input']> };
type Invokers = { [Name in MethodName]: (input: Inputs[Name], context: HandlerContext<unknown>) => unknown };
const schemas: { [Name in MethodName]: { input: z.ZodType<Inputs[Name]> } } = contract;

const isMethod = (name: string): name is MethodName => Object.hasOwn(contract, name);

function parseInput<Name extends MethodName>(method: Name, input: unknown): Inputs[Name] {
  const parsed = schemas[method].input.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new TalariaError(
    'invalid',
    say('errors:invalidInput', { method, reason: z.prettifyError(parsed.error) }),
  );
}

function invoke<Name extends MethodName>(
  invokers: Invokers,
  method: Name,
  input: Inputs[Name],
  context: HandlerContext<unknown>,
): unknown {
  return invokers[method](input, context);
}

/** Answers one client's calls: validates each input, and turns each error into a scrubbed value. */
export function servePort(
  handlers: Handlers<Contract>,
  scrubber: Scrubber,
  send: (message: HostMessage) => void,
  origin: ClientOrigin,
): HostPort {
  const running = new Map<number, AbortController>();
  const life = new AbortController();
  setMaxListeners(0, life.signal);

  async function answer(id: number, method: string, input: unknown): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    const reply = (message: HostMessage): void => {
      if (!signal.aborted) send(message);
    };
    running.set(id, controller);
    try {
      if (!isMethod(method)) throw new TalariaError('not-found', say('errors:unknownMethod', { method }));
      const report = (value: unknown): void => reply({ type: 'progress', id, value });
      const value = await invoke(handlers, method, parseInput(method, input), {
        signal,
        report,
        origin,
        closed: life.signal,
      });
      reply({ type: 'result', id, value });
    } catch (error) {
      reply({ type: 'error', id, error: toErrorValue(scrubber, error) });
    } finally {
      running.delete(id);
    }
  }

  return {
    receive(raw) {
      const { data: message } = clientMessageSchema.safeParse(raw);
      if (message?.type === 'call') void answer(message.id, message.method, message.input);
      else if (message) running.get(message.id)?.abort();
    },
    close() {
      for (const controller of running.values()) controller.abort();
      life.abort();
    },
  };
}
