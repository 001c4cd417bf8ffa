import type { EditEntry } from '#shared/edits';
import type { Answers, InstallDraft, InstallField } from '#shared/install';
import { say, type Message } from '#shared/message';
import { sameValueName, type TypedSecret } from '#shared/secrets';
import { referenceTo } from '#shared/variable-names';
import { steersRunner } from './package-inputs';
import {
  fieldsIn,
  quoted,
  refuse,
  type LocalRecipe,
  type RecipePart,
  type RemoteRecipe,
  type RecipeSlot,
} from './recipe';
import type { UsableWay } from './ways';

export type Filled = Pick<InstallDraft, 'entry' | 'secrets' | 'needs' | 'mistakes'>;

/** Wider than Talaria's own variables, because Hermes expands the same file. */
const REFERENCES = /\$\{[^}]*\}?/g;
const isReference = (text: string): boolean => /^\$\{[^{}]+\}$/.test(text);

/** An option may be named without its dashes, and anything in another letter case. */
export const fieldNamed = (fields: InstallField[], name: string): InstallField | undefined =>
  fields.find((field) => field.name === name) ?? fields.find((field) => sameValueName(field.name, name));

function mistakeIn({ name, format, choices, repeated }: InstallField, values: string[]): Message | null {
  if (values.length > 1 && !repeated) return say('serverJson:answer.once', { name });
  const literal = values.filter((value) => !isReference(value));
  // Publishers also use `choices` for the items of a list with commas.
  const isChoice = (value: string): boolean =>
    choices.includes(value) || value.split(',').every((item) => choices.includes(item));
  if (choices.length > 0 && !literal.every(isChoice))
    return say('serverJson:answer.choice', { name, choices: choices.join(', ') });
  if (format === 'number' && !literal.every((value) => /^-?\d+(\.\d+)?$/.test(value)))
    return say('serverJson:answer.number', { name });
  if (format === 'boolean' && choices.length === 0 && !literal.every((value) => /^(true|false)$/.test(value)))
    return say('serverJson:answer.boolean', { name });
  return null;
}

class Filler {
  readonly secrets: TypedSecret[] = [];
  readonly mistakes: Filled['mistakes'] = [];
  /** The `${…}` that the user typed, and those that were made here. No other may be in the entry. */
  private readonly references = new Set<string>();
  private readonly variables = new Map<string, string>();
  private readonly given = new Map<string, string[]>();
  private readonly fields: Map<string, InstallField>;

  constructor(
    fields: InstallField[],
    answers: Answers,
    private readonly freeVariable: (label: string) => string,
  ) {
    this.fields = new Map(fields.map((field) => [field.name, field]));
    for (const [name, typed] of Object.entries(answers)) {
      const field = fieldNamed(fields, name);
      const values = typed.map((value) => value.trim()).filter(Boolean);
      const names = [...this.fields.keys()].join(', ');
      const reason = field
        ? mistakeIn(field, values)
        : say(`serverJson:answer.${names ? 'unknown' : 'noneAsked'}`, { name, names });
      if (reason) this.mistakes.push({ name: field?.name ?? name, reason });
      else if (field) this.given.set(field.name, values);
      for (const [reference] of values.join(' ').matchAll(REFERENCES)) this.references.add(reference);
    }
  }

  get needs(): string[] {
    const isMistaken = (name: string): boolean => this.mistakes.some((mistake) => mistake.name === name);
    return [...this.fields.values()]
      .filter(({ name, required }) => required && this.valuesOf(name).length === 0 && !isMistaken(name))
      .map(({ name }) => name);
  }

  valuesOf(name: string): string[] {
    return this.given.get(name) ?? [this.fields.get(name)?.default ?? []].flat();
  }

  /** One text for each time that the slot is repeated, and none if an optional field of it is empty. */
  textsOf(
    parts: RecipePart[],
    escape: (value: string, before: string) => string = (value) => value,
  ): string[] {
    const counts = fieldsIn(parts).map(
      (name) => this.valuesOf(name).length || Number(this.fields.get(name)?.required),
    );
    if (counts.includes(0)) return [];
    return Array.from({ length: Math.max(1, ...counts) }, (_none, at) => {
      const text = parts.reduce<string>(
        (before, part) =>
          before +
          (typeof part === 'string' ? part : this.textOf(part.field, at, (value) => escape(value, before))),
        '',
      );
      // Checked on the whole text, because a reference could be put together from pieces.
      const [stray] = [...text.matchAll(REFERENCES)].find(([found]) => !this.references.has(found)) ?? [];
      if (stray) refuse(say('serverJson:refused.reference', { text: quoted(stray) }));
      return text;
    });
  }

  wordsOf({ name, parts, mayBeSwitch }: RecipeSlot): string[] {
    if (name === null) return this.textsOf(parts);
    if (parts.length === 0) return [name];
    const [field = ''] = fieldsIn(parts);
    // A switch that takes no value would be turned on by `--switch false`.
    const isOffAnyway =
      this.fields.get(field)?.format === 'boolean' && this.fields.get(field)?.default === 'false';
    return this.textsOf(parts).flatMap((text) => {
      if (text === 'false' && (mayBeSwitch || isOffAnyway)) return [];
      return text === 'true' && mayBeSwitch ? [name] : [name, text];
    });
  }

  pairsOf(slots: RecipeSlot[]): [string, string][] {
    return slots.flatMap(({ name, parts }): [string, string][] => {
      const texts = this.textsOf(parts);
      return name === null || texts.length === 0 ? [] : [[name, texts.join(',')]];
    });
  }

  private textOf(name: string, at: number, escape: (value: string) => string): string {
    const values = this.valuesOf(name);
    const value = values[at] ?? values[0];
    if (value === undefined) return this.referenceFor(name, null);
    if (!this.given.has(name)) return escape(value);
    if (isReference(value)) return value;
    return this.fields.get(name)?.secret ? this.referenceFor(name, escape(value)) : escape(value);
  }

  private referenceFor(label: string, value: string | null): string {
    const key = JSON.stringify([label, value]);
    const name = this.variables.get(key) ?? this.freeVariable(label);
    if (!this.variables.has(key) && value !== null) this.secrets.push({ name, value });
    this.variables.set(key, name);
    this.references.add(referenceTo(name));
    return referenceTo(name);
  }
}

function localEntry({ command, options, subject, args, env }: LocalRecipe, filler: Filler): EditEntry {
  const variables = filler.pairsOf(env);
  // The container's own `HOME` or `PATH` must not become that of `docker`.
  const isInline = (name: string): boolean => command === 'docker' && steersRunner(name);
  const passed = variables.flatMap(([name, value]) => ['-e', isInline(name) ? `${name}=${value}` : name]);
  const own = variables.filter(([name]) => !isInline(name));
  return {
    command,
    args: [
      ...options.flatMap((slot) => filler.wordsOf(slot)),
      ...(command === 'docker' ? passed : []),
      subject,
      ...args.flatMap((slot) => filler.wordsOf(slot)),
    ],
    ...(own.length > 0 && { env: Object.fromEntries(own) }),
  };
}

/** An answer may be a whole address or a host. Past the host, it stays within its own part of the address. */
function escapeInUrl(value: string, before: string): string {
  if (/[?#]/.test(before)) return encodeURIComponent(value);
  return /:\/\/.*\//.test(before) ? value.split('/').map(encodeURIComponent).join('/') : value;
}

function remoteEntry({ url, isSse, headers }: RemoteRecipe, filler: Filler): EditEntry {
  // People paste the token alone, and publishers seldom say that the scheme goes in front of it.
  const withScheme = (slot: RecipeSlot): RecipeSlot => {
    const [field = ''] = fieldsIn(slot.parts);
    const isBare =
      slot.parts.length === 1 && field !== '' && !filler.valuesOf(field).some((value) => /\s/.test(value));
    return isBare && /^authorization$/i.test(slot.name ?? '')
      ? { ...slot, parts: ['Bearer ', ...slot.parts] }
      : slot;
  };
  const [address = ''] = filler.textsOf(url, escapeInUrl);
  const pairs = filler.pairsOf(headers.map(withScheme));
  return {
    url: address,
    ...(isSse && { transport: 'sse' }),
    ...(pairs.length > 0 && { headers: Object.fromEntries(pairs) }),
  };
}

/** The config entry for one way and the user's answers. `freeVariable` gives a name that stands for nothing yet. */
export function fill(
  { recipe, fields }: UsableWay,
  answers: Answers,
  freeVariable: (label: string) => string,
): Filled {
  const filler = new Filler(fields, answers, freeVariable);
  const entry = 'command' in recipe ? localEntry(recipe, filler) : remoteEntry(recipe, filler);
  return { entry, secrets: filler.secrets, needs: filler.needs, mistakes: filler.mistakes };
}
