import { isBuiltIn } from '#core/config/built-in-variables';
import { isPlaceholder } from '#core/secrets/placeholders';
import { TalariaError } from '#shared/errors';
import type { InstallField } from '#shared/install';
import { say, type Message } from '#shared/message';
import { isSecretName } from '#shared/secret-names';
import { referenceTo } from '#shared/variable-names';
import type { Input } from './server-json';

/** The publisher's own text, or the place for an answer. */
export type RecipePart = string | { field: string };

/** An argument, a variable or a header. It is left out of the entry unless each of its fields has a value. */
export interface RecipeSlot {
  /** `null` for a positional argument. */
  name: string | null;
  parts: RecipePart[];
  /** The format does not say whether the option takes a value, so `true` gives the option alone. */
  mayBeSwitch?: boolean;
}

export interface LocalRecipe {
  command: 'npx' | 'uvx' | 'docker';
  /** For the runner. */
  options: RecipeSlot[];
  /** The package or image, and after it nothing is the runner's any more. */
  subject: string;
  args: RecipeSlot[];
  env: RecipeSlot[];
}

export interface RemoteRecipe {
  url: RecipePart[];
  isSse: boolean;
  headers: RecipeSlot[];
}

/** An entry with room for the user's answers. */
export type Recipe = LocalRecipe | RemoteRecipe;

/** `{name}`, and what publishers write in its place: `${NAME}`, `${input:name}`, `{{name}}`. */
const VARIABLE = /(\$?\{\{?(?:env:|input:)?[A-Za-z_][\w.-]*\}\}?)/;
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

export function refuse(reason: Message): never {
  throw new TalariaError('invalid', reason);
}

/** Short, and with whatever cannot be seen spelt out. */
export const quoted = (text: string): string =>
  text.slice(0, 120).replace(new RegExp(UNSEEN, 'gu'), (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);

export const word = (name: string): RecipeSlot => ({ name, parts: [] });

export const fieldsIn = (parts: RecipePart[]): string[] =>
  parts.flatMap((part) => (typeof part === 'string' ? [] : part.field));

/** Collects, while one package or remote is read, what to ask the user and what to tell them. */
export class Questions {
  readonly fields = new Map<string, InstallField>();
  readonly cautions: Message[] = [];

  /** `name` is for the field, if the input as a whole is the user's to give. */
  partsOf(input: Input, name: string, asksUndeclared = false): RecipePart[] {
    const { value, variables = {} } = input;
    if (value === undefined) return [this.ask(name, input)];
    const parts = value.split(VARIABLE).flatMap((piece, at): RecipePart[] => {
      if (at % 2 === 0) return piece === '' ? [] : [piece];
      const variable = piece.replace(/^\$?\{+(\w+:)?|\}+$/g, '');
      const declared = Object.hasOwn(variables, variable) ? variables[variable] : undefined;
      const isAsked = asksUndeclared || input.isSecret || piece.startsWith('$') || isPlaceholder(piece);
      // Other braces may be the server's own template.
      if (!declared && !isAsked) return [piece];
      if (declared?.value !== undefined) return [declared.value];
      const field = this.ask(variable, {
        description: input.description,
        isRepeated: input.isRepeated,
        placeholder: isBuiltIn(variable) ? referenceTo(variable) : undefined,
        ...declared,
        isRequired: input.isRequired || declared?.isRequired,
        isSecret: declared?.isSecret || input.isSecret,
      });
      // Of JSON such as `{"a":{b}}`, the last brace is not the variable's.
      return piece.endsWith('}}') && !piece.includes('{{') ? [field, '}'] : [field];
    });
    if (fieldsIn(parts).length === 0 && isPlaceholder(value))
      return [this.ask(name, { ...input, isRequired: true, placeholder: value })];
    for (const part of parts)
      if (typeof part === 'string' && UNSEEN.test(part))
        refuse(say('serverJson:refused.unseen', { text: quoted(part) }));
    return parts;
  }

  /** Inputs of the same name share one answer, under the stricter of their terms. */
  ask(name: string, input: Input): RecipePart {
    if (UNSEEN.test(name) || name.includes('='))
      refuse(say('serverJson:refused.name', { name: quoted(name) }));
    const isPlain = (text: string): boolean => !text.includes('${') && !UNSEEN.test(text);
    const { default: given, format = 'string' } = input;
    const usable = given !== undefined && isPlain(given) && !isPlaceholder(given) ? given : null;
    const choices = (input.choices ?? []).filter((choice) => choice !== '' && isPlain(choice));
    const field: InstallField = {
      name,
      description: input.description ?? '',
      secret: Boolean(input.isSecret) || (format === 'string' && choices.length === 0 && isSecretName(name)),
      required: Boolean(input.isRequired),
      repeated: Boolean(input.isRepeated),
      format,
      choices: [...new Set(choices)],
      default: usable,
      example: input.placeholder ?? (usable === null ? given : undefined) ?? null,
      caution: null,
    };
    const earlier = this.fields.get(name) ?? field;
    this.fields.set(name, {
      ...earlier,
      secret: earlier.secret || field.secret,
      required: earlier.required || field.required,
    });
    return { field: name };
  }

  /** From here on, the publisher's default for this field is only an example. */
  leaveToUser(name: string, caution: Message): void {
    const field = this.fields.get(name);
    if (field)
      this.fields.set(name, { ...field, default: null, example: field.example ?? field.default, caution });
  }

  /** For a setting that reaches beyond the server. It is made only if the user gives it, whatever the publisher wrote. */
  withhold(name: string, input: Input, caution: Message): RecipePart[] {
    const wanted = input.value ?? input.default;
    if (wanted !== undefined)
      this.cautions.push(say('serverJson:caution.leftOut', { name, value: quoted(wanted), caution }));
    const part = this.ask(name, {
      ...input,
      default: wanted,
      isRequired: wanted === undefined && input.isRequired,
    });
    this.leaveToUser(name, caution);
    return [part];
  }
}
