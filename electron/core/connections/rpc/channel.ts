import type { ConnectionView } from '#shared/server';
import type { Failure } from '#shared/failure';
import type { Payload } from '#core/base/payload';
import type { Envelope } from '#core/protocol/meta';
import type { RequestOptions } from '../connection';
import type { Incoming } from './messages';

/** A request that is ready to be sent. */
export interface OutgoingRequest {
  id: number;
  method: string;
  params: Payload;
  options: RequestOptions;
  /** Only a stateless request has one. */
  envelope: Envelope | undefined;
  /** The whole JSON-RPC message. */
  text: string;
  /** Requests are coming one at a time, so none is likely to follow this one at once. */
  isAlone: boolean;
  /** The status of the HTTP response, once that has begun. */
  status: number | undefined;
}

/** What a channel reports to. */
export interface Receiver {
  /** `origin` is the call on whose own stream the message came. */
  receive: (message: Incoming, origin?: OutgoingRequest) => void;
  isWaiting: (id: number) => boolean;
  /** Fails one call, or every call when it is not known which one is affected. */
  fail: (id: number | 'all', error: unknown) => void;
  lose: (failure: Failure) => void;
}

export interface SessionKeeper {
  /** Opens another session, when the server has forgotten this one. */
  renew: () => Promise<void>;
  /** Called when notifications may have been missed. */
  onGap: () => void;
}

/** Carries messages to one server and back. Only the channel knows the transport. */
export interface Channel {
  readonly view: Pick<ConnectionView, 'transport' | 'pid' | 'variables'>;
  /** Whether the server has asked to be left alone for now. */
  readonly isPaused?: boolean;
  start: (receiver: Receiver) => void;
  call: (call: OutgoingRequest) => void;
  /** Gives a call up. Returns whether the server still has to be told. */
  abandon: (call: OutgoingRequest) => boolean;
  /** Sends a notification or an answer. Resolves when it has left, with the HTTP status if there is one. */
  send: (text: string) => Promise<number | undefined>;
  /** Tells a transport with sessions that the handshake is done. Resolves when it is listening. */
  keepSession?: (keeper: SessionKeeper) => Promise<void>;
  close: () => Promise<void>;
}
