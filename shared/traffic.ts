export type Direction = 'to-server' | 'from-server';

interface Stamped {
  /** Counts up through one recording. */
  number: number;
  time: number;
  /** The number of the message that this answers or is about, if that was recorded. */
  about: number | null;
  /** Since that message. */
  ms: number | null;
  /** An answer has its request's. */
  method: string | null;
  /** Of the HTTP response. */
  status: number | null;
  agent: string | null;
  project: string | null;
  /** `null` for a test of the connection. */
  instance: number | null;
}

/** One message between Talaria and an instance. */
export interface TrafficMessage extends Stamped {
  /** `junk` is output that is not JSON-RPC. */
  kind: 'request' | 'notification' | 'result' | 'error' | 'junk';
  direction: Direction;
  /** The tool, prompt or resource that it names, or the start of what it logs. */
  subject: string | null;
  /** An error, or a result with `isError`. */
  isFailure: boolean;
  /** Of the whole message. */
  bytes: number;
  isCut: boolean;
  /** Without known secrets. Unless it is junk it is one JSON object, even when it was cut. */
  text: string;
}

/** What became of a message that got no answer: the status of its delivery, or why it failed. */
export interface TrafficReceipt extends Stamped {
  kind: 'receipt';
  failure: string | null;
}

export type TrafficEntry = TrafficMessage | TrafficReceipt;

export interface TrafficBatch {
  entries: TrafficEntry[];
  /** How many before these were forgotten before the reader came for them. */
  dropped: number;
  /** Where to read on from. */
  reached: number;
  /** Recording goes on when nobody watches. */
  isKept: boolean;
}

export const TRAFFIC_LIMITS = {
  /** For each server. Past either, the oldest go. */
  entries: 5000,
  bytes: 16 * 2 ** 20,
  /** Of a longer message only the start is kept. */
  messageLength: 256 * 2 ** 10,
} as const;

/** A message as one line of JSON. Its text is put in as it is, because parsing would round long integers. */
export function trafficLine(message: TrafficMessage): string {
  const { direction, agent, project, instance, bytes, status, ms, isCut: cut, kind, text } = message;
  const time = new Date(message.time).toISOString();
  const facts = JSON.stringify({ time, direction, agent, project, instance, bytes, status, ms, cut });
  const json = kind === 'junk' ? JSON.stringify(text) : text.replace(/[\r\n]/g, ' ');
  return `${facts.slice(0, -1)},"message":${json}}`;
}
