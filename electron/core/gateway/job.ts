import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Caller, CallOptions } from '#core/calls/call';
import type { Answer } from '#core/connections/connection';
import { notificationText } from '#core/connections/rpc/messages';
import { metaOf } from '#core/connections/rpc/meta';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import type { Aborter, Signal } from '#core/base/signal';
import { identifierIn, prepend, type AgentRequest } from './messages';
import { offer, type Outlet } from './outlet';
import type { Session } from './session';
import { awaitStartingServers } from './view/starting';
import type { View } from './view/view';

/** A request that the agent is waiting for. */
export interface OpenRequest extends AgentRequest {
  outlet: Outlet;
  /** Aborts when the agent cancels it or leaves. */
  controller: Aborter;
}

/** A request as the methods take it, with nothing left of its era. */
export interface Job {
  session: Session;
  caller: Caller;
  method: string;
  params: Payload;
  /** The source of `options.signal`. */
  controller: Aborter;
  options: CallOptions;
}

/** Passes a server's progress on under the agent's own token, if the agent gave one. */
export function progressRelay({ params, outlet }: OpenRequest): CallOptions['onProgress'] {
  if (metaOf(params).progressToken === undefined) return undefined;
  let token: string | undefined;
  return (progress) => {
    token ??= identifierIn(params.member('_meta') ?? EMPTY_PAYLOAD, 'progressToken');
    if (!token) return;
    const text = prepend(`"progressToken":${token}`, progress.with({ progressToken: undefined }));
    offer(outlet, notificationText('notifications/progress', text));
  };
}

export function textParam({ value }: Payload, key: string): string {
  const text = value[key];
  if (typeof text !== 'string') throw new TalariaError('invalid', say('gateway:needsText', { key }));
  return text;
}

/** The session's view, once the servers that are just starting have had their moment. */
export async function settledView(session: Session, signal: Signal): Promise<View> {
  await awaitStartingServers(session.services, session.view, signal);
  return session.view;
}

/** Runs a call on `server`, where a change of the agent's rights can reach it. */
export async function onServer<Result>(
  { session, controller }: Job,
  server: string,
  run: () => Promise<Result>,
): Promise<Result> {
  session.services.agents.touch(session.agent.name);
  const call = { controller, server };
  session.calls.add(call);
  try {
    return await run();
  } finally {
    session.calls.delete(call);
  }
}

export async function forward(job: Job, server: string, params: Payload): Promise<Answer> {
  const { session, caller, method, options } = job;
  const { calls } = session.services;
  return (await onServer(job, server, () => calls.forward(caller, server, method, params, options))).answer;
}
