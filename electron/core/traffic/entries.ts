// Makes a recorded message fit to show: whole JSON again after a cut, and without known secrets.
import { isObject } from '#shared/json';
import type { TrafficEntry } from '#shared/traffic';
import { Payload } from '#core/base/payload';
import { stringEnd } from '#core/base/spans';
import type { Scrubber } from '#core/secrets/scrubber';
import { scrubEscaped } from '#core/secrets/json-spellings';
import { CUT } from '#core/secrets/scrub-patterns';
import type { Recorded } from './recording';

const LONGEST_SUBJECT = 200;
const HALF_A_CHARACTER = /[\ud800-\udbff\ufffd]$/;

type Scrub = (text: string) => string;

/** The scrubber knows the start of a secret by the mark that follows it. */
const marked = (start: string): string => start.replace(HALF_A_CHARACTER, '') + CUT;

/** Where the string at `start` has its closing quote, or else where its last whole character ends. */
function endOfString(head: string, start: number): number {
  for (let at = start + 1; ;) {
    const length = head[at] !== '\\' ? 1 : head[at + 1] === 'u' ? 6 : 2;
    if (head[at] === '"' || at + length > head.length) return at;
    at += length;
  }
}

/** The start of a JSON object as a whole one. A text that the cut fell in keeps its start; any other value goes. */
function closed(head: string): string {
  const closers: string[] = [];
  let whole = 0;
  let last = '';
  for (let at = 0, isValue = false; at < head.length; at++) {
    const character = head.charAt(at);
    if (character === '"') {
      const start = at;
      at = endOfString(head, start);
      if (head[at] === '"') continue;
      if (isValue || closers.at(-1) === ']') {
        last = JSON.stringify(marked(String(JSON.parse(`${head.slice(start, at)}"`))));
        whole = start;
      }
      break;
    }
    if (character === '{' || character === '[') closers.push(character === '{' ? '}' : ']');
    else if (character === '}' || character === ']') closers.pop();
    if ('{}[],'.includes(character)) whole = character === ',' ? at : at + 1;
    if ('{}[],:'.includes(character)) isValue = character === ':';
  }
  return head.slice(0, whole) + last + closers.reverse().join('');
}

/** Some servers put the id last, where the cut takes it. */
function withId(json: string, id: Recorded['id']): string {
  const { value } = Payload.parse(json);
  if (id === undefined || 'id' in value || Number.isNaN(id) || String(id).endsWith(CUT)) return json;
  return `{"id":${id}${Object.keys(value).length > 0 ? ',' : ''}${json.slice(1)}`;
}

/** Each string is decoded first, as servers escape characters in many ways. All that is clean keeps its bytes. */
function scrubJson(json: string, scrub: Scrub): string {
  if (!json.includes('\\') && scrub(json) === json) return json;
  const parts: string[] = [];
  const values = /"|-?\d[\d.eE+-]*/g;
  let copied = 0;
  for (let found; (found = values.exec(json));) {
    const isString = found[0] === '"';
    if (isString) values.lastIndex = stringEnd(json, found.index);
    const value = isString ? String(JSON.parse(json.slice(found.index, values.lastIndex))) : found[0];
    const scrubbed = scrub(value);
    if (scrubbed === value) continue;
    parts.push(json.slice(copied, found.index), JSON.stringify(scrubbed));
    copied = values.lastIndex;
  }
  return parts.join('') + json.slice(copied);
}

function subjectOf(json: string): string | null {
  const { params } = Payload.parse(json).value;
  const subject = isObject(params) ? (params.name ?? params.uri ?? params.data) : undefined;
  return typeof subject === 'string' ? subject.slice(0, LONGEST_SUBJECT) : null;
}

export function entryOf(recorded: Recorded, secretsNow: Scrubber): TrafficEntry {
  const { kind, cause, about, isCut, secrets } = recorded;
  const scrubKnown: Scrub = (text) => secretsNow.scrub(secrets === secretsNow ? text : secrets.scrub(text));
  const scrub: Scrub = (text) => scrubEscaped(text, scrubKnown);
  const raw = recorded.body.toString();
  const stamp = {
    number: cause.number,
    time: recorded.time,
    about: about?.number ?? null,
    ms: about ? Math.round((cause.elapsed - about.elapsed) * 10) / 10 : null,
    method: cause.method === undefined ? null : scrub(cause.method),
    status: recorded.status ?? null,
    agent: cause.agent,
    project: cause.project,
    instance: recorded.instance,
  };
  if (kind === 'receipt') return Object.assign(stamp, { kind, failure: scrub(raw) || null });

  const text =
    kind === 'junk'
      ? scrub(isCut ? marked(raw) : raw)
      : scrubJson(isCut ? withId(closed(raw), recorded.id) : raw, scrub);
  const subject = kind === 'request' || kind === 'notification' ? subjectOf(text) : null;
  const { direction, isFailure, bytes } = recorded;
  return Object.assign(stamp, { kind, direction, subject, isFailure, bytes, isCut, text });
}
