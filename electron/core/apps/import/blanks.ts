import type { EditEntry, EditValue } from '#shared/edits';
import type { Blank } from '#shared/import';
import { asksForSecret, placeholdersIn } from '#core/secrets/placeholders';

/** The option, variable or parameter that `placeholder` is the value of. */
function labelOf(placeholder: string, text: string, previous: EditValue | undefined): string | undefined {
  const before = text.slice(0, text.indexOf(placeholder)).slice(-100);
  const assigned = /([\w-]+)(?:=|: ?)(?:Bearer |Basic |Token )?$/i.exec(before)?.[1];
  const isOption = before === '' && typeof previous === 'string' && /^--\w[\w-]*$/.test(previous);
  return /:\/\/[^/]*:$/.test(before) ? 'password' : (assigned ?? (isOption ? previous : undefined));
}

/** What the user has to fill in before this entry can work. */
export function blanksOf(entry: EditEntry): Blank[] {
  function visit(value: EditValue, path: Blank['path'], previous?: EditValue): Blank[] {
    if (Array.isArray(value)) return value.flatMap((item, at) => visit(item, [...path, at], value[at - 1]));
    if (typeof value === 'object')
      return Object.entries(value).flatMap(([key, item]) => visit(item, [...path, key]));
    if (typeof value !== 'string') return [];
    const [, name] = path;
    const blank = (text: string, label: string): Blank => ({
      path,
      text,
      label,
      secret: asksForSecret(label, text),
    });
    if (value === '' && typeof name === 'string') return asksForSecret(name, '') ? [blank('', name)] : [];
    return placeholdersIn(value).map((text) =>
      blank(text, labelOf(text, value, previous) ?? (typeof name === 'string' ? name : text)),
    );
  }
  return visit(entry, []);
}
