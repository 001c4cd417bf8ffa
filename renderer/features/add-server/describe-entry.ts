import type { EditEntry, EditValue } from '#shared/edits';
import { stringOrJson } from '#shared/json';
import { MASK } from '#shared/secrets';
import { printable } from '../../ui/text';

const shown = (text: string): string => printable(text.replace(MASK, '••••••••')).replaceAll('\n', '␊');
/** Quoted where the eye would otherwise see two words, or none. */
const word = (value: EditValue): string =>
  /^$|\s/.test(stringOrJson(value)) ? `"${stringOrJson(value)}"` : stringOrJson(value);

function pairs(value: EditValue | undefined, separator: string): string[] {
  if (typeof value !== 'object') return [];
  return Object.entries(value).map(([name, item]) => name + separator + stringOrJson(item));
}

/** All that an entry says, since a variable or a folder can change what a command does as much as an argument. */
export function describeEntry({ command, args, url, env, headers, ...rest }: EditEntry): {
  target: string;
  details: string[];
} {
  const { supports_parallel_tool_calls, scope, shared, ...others } = rest;
  const words = url === undefined ? [command ?? '', args ?? []].flat() : [url];
  return {
    target: shown(words.map(word).join(' ')),
    details: [...pairs(env, '='), ...pairs(headers, ': '), ...pairs(others, ': ')].map(shown),
  };
}
