import { Buffer } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { isAbsolute } from 'node:path';
import { unescape } from 'node:querystring';
import type { Agent } from '#shared/agents';
import { LIMITS } from '#shared/limits';
import { say, type Message } from '#shared/message';
import { LOOPBACK_NAMES } from '#shared/remote-access';
import { realFolder } from '#core/projects/project-folder';
import type { GatewayServices } from '../services';

/** Ends a request before it reaches a session. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    readonly reason: Message,
  ) {
    super(reason.message);
  }
}

/** A request that may come in. */
export interface Admitted {
  agent: Agent;
  token: string;
  server: string | null;
  /** Where the HTTP+SSE transport of 2024-11-05 names its session. */
  query: string | undefined;
  project: string | null;
}

const HOST = /^(.+?)(?::\d+)?$/;
const ORIGIN = /^https?:\/\/(.+?)(?::\d+)?$/i;
const ENDPOINT = /^\/mcp(?:\/([^/?]+))?\/?(?:\?(.*))?$/;
const BEARER = /^Bearer +(\S+)$/i;

/** An agent over HTTP can name only a folder that it was given. A header holds bytes, so it may be UTF-8 or percent-encoded. */
function projectNamed({ projects }: Agent, header: string | string[] | undefined): string | null {
  if (header === undefined) return null;
  const folder = Buffer.from(header.toString(), 'latin1').toString();
  const spellings = [folder, unescape(folder)].filter((path) => isAbsolute(path));
  const project =
    spellings.find((path) => projects.includes(path)) ??
    spellings.map(realFolder).find((path) => projects.includes(path));
  if (project === undefined) throw new HttpRefusal(403, say('gateway:projectNotGiven', { folder }));
  return project;
}

/** `Host` and `Origin` come first: a web page must learn nothing, not even whether a token is good. */
export function admit(
  { headers, url = '' }: IncomingMessage,
  { agents, allowsHost }: GatewayServices,
): Admitted {
  const { host = '', origin, authorization = '' } = headers;
  const isKnown = (form: RegExp, header: string): boolean => {
    const name = form.exec(header)?.[1]?.toLowerCase() ?? '';
    return LOOPBACK_NAMES.includes(name) || allowsHost(name);
  };
  if (!isKnown(HOST, host)) throw new HttpRefusal(403, say('gateway:foreignHost'));
  if (origin !== undefined && !isKnown(ORIGIN, origin))
    throw new HttpRefusal(403, say('gateway:foreignOrigin'));

  const endpoint = ENDPOINT.exec(url);
  if (!endpoint) throw new HttpRefusal(404, say('gateway:unknownPath'));
  const token = BEARER.exec(authorization)?.[1];
  if (!token) throw new HttpRefusal(401, say('gateway:noToken'));
  const agent = agents.authenticate(token);
  if (!agent) throw new HttpRefusal(401, say('gateway:wrongToken'));
  const [, server, query] = endpoint;
  const project = projectNamed(agent, headers['talaria-project']);
  return { agent, token, server: server ? unescape(server) : null, query, project };
}

const tooLarge = (): HttpRefusal => new HttpRefusal(413, say('gateway:tooLarge'));

/** Past the limit it rejects at once and drops the rest, so that a sender who is still writing gets the answer. */
export function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const { 'content-type': type = '', 'content-length': length } = request.headers;
    if (!/^application\/json\s*(;|$)/i.test(type)) throw new HttpRefusal(415, say('gateway:notJsonType'));
    if (Number(length) > LIMITS.messageBytes) throw tooLarge();
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= LIMITS.messageBytes) chunks.push(chunk);
      else if (chunks.splice(0).length > 0) reject(tooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0)).toString())).on('error', reject);
  });
}
