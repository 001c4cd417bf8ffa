import { z } from 'zod';
import type { ErrorValue } from '../errors';

export const clientMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id: z.int(), method: z.string(), input: z.unknown() }),
  z.object({ type: z.literal('cancel'), id: z.int() }),
]);

export type ClientMessage = z.infer<typeof clientMessageSchema>;

export type HostMessage<Result = unknown, Progress = unknown> =
  | { type: 'progress'; id: number; value: Progress }
  | { type: 'result'; id: number; value: Result }
  | { type: 'error'; id: number; error: ErrorValue };

/** A client's end of a channel to the host: Electron IPC for the window, the control socket for commands. */
export interface ClientPort {
  send: (message: ClientMessage) => void;
  onMessage: (listener: (message: HostMessage) => void) => void;
}

/** The host's end of one such channel. Closing it cancels the client's running calls. */
export interface HostPort {
  receive: (message: unknown) => void;
  close: () => void;
}
