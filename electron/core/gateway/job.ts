import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { EntitledCaller, Feature } from '#core/call-path/access';
import type { CallOptions, Reply } from '#core/calls/call';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import type { Aborter, Signal } from '#core/base/signal';
import { identifierIn, notificationText, type Answer } from '#core/protocol/codec';
import { metaOf } from '#core/protocol/meta';
import { prepend, type AgentRequest } from './messages';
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
  caller: EntitledCaller;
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
  await awaitStartingServers(session, signal);
  return session.view;
}

/** Runs a call where a change of the agent's rights, or the session's end, can reach it. */
export async function tracked(
  { session, controller, options }: Job,
  run: (options: CallOptions) => Promise<Reply>,
): Promise<Reply> {
  session.services.agents.touch(session.name);
  const call: { controller: Aborter; server: string | null } = { controller, server: null };
  const { onAimed } = options;
  options.onAimed = (server) => {
    call.server = server;
    onAimed?.(server);
  };
  options.room = session.backlog.room;
  session.calls.add(call);
  try {
    return await run(options);
  } finally {
    session.calls.delete(call);
  }
}

export async function forward(job: Job, kind: Feature, server: string, params: Payload): Promise<Answer> {
  const { session, caller, method } = job;
  const { calls } = session.services;
  return (await tracked(job, (options) => calls.forward(caller, { server, kind, method }, params, options)))
    .answer;
}
