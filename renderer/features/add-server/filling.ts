import type { EditEntry, EditValue } from '#shared/edits';
import type { Blank } from '#shared/import';

const ADDRESS = /^(\w+:\/\/[^/?#]*)(.*)$/s;

/** `Bearer`, `Basic` or `Token`, if the entry has that in front of `text`. */
export function schemeBefore(text: string, entry: EditEntry | null): string | undefined {
  const [before, after] = JSON.stringify(entry).split(text || '\n');
  return after === undefined ? undefined : /(Bearer|Basic|Token) $/i.exec(before?.slice(-7) ?? '')?.[1];
}

/** Providers show a token with its scheme as often as without. */
export function withoutScheme(typed: string, scheme: string | undefined): string {
  const [first = '', ...rest] = typed.split(/\s+/);
  return rest.length > 0 && first.toLowerCase() === scheme?.toLowerCase() ? rest.join(' ') : typed;
}

/** For a part of a host's name, people type that part, the host or the whole address. */
function fillAddress(address: string, text: string, typed: string): string | undefined {
  const [, origin = '', path = ''] = ADDRESS.exec(address) ?? [];
  if (!origin.includes(text) || origin.includes('@')) return undefined;
  const [, typedOrigin, typedPath = ''] = ADDRESS.exec(typed) ?? [];
  if (typedOrigin) return typedOrigin + (/^\/?$/.test(typedPath) ? path : typedPath);
  const domain = origin.slice(origin.indexOf(text) + text.length);
  return domain !== '' && typed.endsWith(domain)
    ? origin.replace(text + domain, () => typed) + path
    : undefined;
}

function fillText(value: string, text: string, typed: string): string {
  const start = value.search(/\b\w+:\/\//);
  const address = start < 0 || text === '' ? undefined : fillAddress(value.slice(start), text, typed);
  return address ? value.slice(0, start) + address : value.replaceAll(text, () => typed);
}

type Change = (value: string) => string | undefined;

function changeValue(
  value: EditValue,
  [step, ...path]: Blank['path'],
  change: Change,
): EditValue | undefined {
  if (typeof value !== 'object') return change(String(value));
  if (Array.isArray(value))
    return value.map((item, at) => (at === step ? (changeValue(item, path, change) ?? item) : item));
  const changed = changeEntry(value, [step ?? '', ...path], change);
  return Object.keys(changed).length > 0 ? changed : undefined;
}

function changeEntry(entry: EditEntry, [step, ...path]: Blank['path'], change: Change): EditEntry {
  const pairs = Object.entries(entry).flatMap(([key, item]): [string, EditValue][] => {
    const changed = key === step ? changeValue(item, path, change) : item;
    return changed === undefined ? [] : [[key, changed]];
  });
  return Object.fromEntries(pairs);
}

export const fillBlank = (entry: EditEntry, { path, text }: Blank, typed: string): EditEntry =>
  changeEntry(entry, path, (value) => fillText(value, text, typed));

/** Without the variable or header that holds the blank. */
export const withoutValue = (entry: EditEntry, { path }: Blank): EditEntry =>
  changeEntry(entry, path, () => undefined);
