import type { Incoming } from './messages';

/** Whom a request is sent for. */
export interface Sender {
  readonly name: string;
  readonly project: string | null;
}

export interface TappedCall {
  id: number;
  method: string;
  text: string;
  status: number | undefined;
  options: { sender?: Sender };
}

/** Is told the HTTP status that a message was taken with, or the error that kept it from arriving. */
export type OnDelivery = (status: number | undefined, error?: unknown) => void;

/** Sees every message of one connection. */
export interface Tap {
  called: (call: TappedCall) => void;
  /** The call has ended with no answer. */
  failed: (call: TappedCall, error: unknown) => void;
  /** A notification or an answer. */
  sent: (text: string) => OnDelivery;
  /** `call` is the one that the message is known to belong to. */
  received: (message: Incoming, call: TappedCall | undefined) => void;
}

/** Returns a connection's tap while its server is being recorded. */
export type Tapping = () => Tap | undefined;
