import { isObject, type JsonObject } from '#shared/json';
import { EMPTY_PAYLOAD } from '#core/base/payload';
import { listChangedMethod, LISTS, type ListName } from '#core/protocol/methods';
import type { Era } from '#core/protocol/versions';
import type { Connection, ConnectOptions, Listener } from '../connection';

/** What a server says about itself, in either era. */
export interface Greeting {
  era: Era;
  protocolVersion: string;
  serverName: string;
  serverVersion: string;
  serverInfo: JsonObject | null;
  capabilities: JsonObject;
  instructions: string | null;
}

/** The part of a connection that differs between the eras. */
export type EraMethods = Pick<Connection, 'request' | 'notify' | 'watchResources'> & {
  livenessMethod: string;
};

const textOr = <T>(value: unknown, otherwise: T): string | T =>
  typeof value === 'string' ? value : otherwise;

export function greeting(era: Era, protocolVersion: string, result: JsonObject, info: unknown): Greeting {
  const { name, version } = isObject(info) ? info : EMPTY_PAYLOAD.value;
  return {
    era,
    protocolVersion,
    serverName: textOr(name, ''),
    serverVersion: textOr(version, ''),
    serverInfo: isObject(info) ? info : null,
    capabilities: isObject(result.capabilities) ? result.capabilities : {},
    instructions: textOr(result.instructions, null),
  };
}

export const clientInfo = ({ clientVersion }: ConnectOptions): JsonObject => ({
  name: 'talaria',
  version: clientVersion,
});

export function offers(capabilities: JsonObject, list: ListName, feature: string): boolean {
  const capability = capabilities[list];
  return isObject(capability) && capability[feature] === true;
}

/** For after a gap in which changes may have gone unheard. */
export function announceListsChanged(listener: Listener, capabilities: JsonObject): void {
  for (const list of LISTS)
    if (capabilities[list]) listener.onNotification(listChangedMethod(list), EMPTY_PAYLOAD);
}
