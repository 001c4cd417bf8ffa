import { TRAFFIC_LIMITS, type TrafficEntry, type TrafficMessage, type TrafficReceipt } from '#shared/traffic';

/** One row of the Traffic tab: a message, with what became of it. */
export interface TrafficExchange {
  first: TrafficMessage;
  answer?: TrafficMessage;
  receipt?: TrafficReceipt;
}

export const exchangeNumber = ({ first }: TrafficExchange): number => first.number;

export const messagesOf = ({ first, answer }: TrafficExchange): TrafficMessage[] =>
  answer ? [first, answer] : [first];

const wentWrong = ({ first, answer, receipt }: TrafficExchange): boolean =>
  first.kind === 'junk' || (answer ?? first).isFailure || Boolean(receipt?.failure);

/** Talaria tries the newest protocol first, and a server of an earlier one is right to refuse. */
export const isRefusedProbe = (exchange: TrafficExchange): boolean =>
  exchange.first.method === 'server/discover' && wentWrong(exchange);

export const hasFailed = (exchange: TrafficExchange): boolean =>
  wentWrong(exchange) && !isRefusedProbe(exchange);

export const isWaiting = ({ first, answer, receipt }: TrafficExchange): boolean =>
  first.kind === 'request' && !answer && !receipt;

/** The rows with a batch added, less the oldest if they are past the limits. Rows that did not change stay the same. */
export function withEntries(before: TrafficExchange[], entries: TrafficEntry[]): TrafficExchange[] {
  const rows = [...before];
  const places = new Map(rows.map((row, place) => [exchangeNumber(row), place]));
  for (const entry of entries) {
    const place = places.get(entry.about ?? 0) ?? -1;
    const row = rows[place];
    if (row) rows[place] = entry.kind === 'receipt' ? { ...row, receipt: entry } : { ...row, answer: entry };
    else if (entry.kind !== 'receipt') places.set(entry.number, rows.push({ first: entry }) - 1);
  }
  let length = 0;
  const lastTooOld = rows.findLastIndex(({ first, answer }, place) => {
    length += first.text.length + (answer?.text.length ?? 0);
    return length > TRAFFIC_LIMITS.bytes || rows.length - place > TRAFFIC_LIMITS.entries;
  });
  return rows.slice(lastTooOld + 1);
}
