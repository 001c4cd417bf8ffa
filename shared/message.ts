import { createInstance } from 'i18next';
import { host } from './locales/en/host';

type Singular<Key extends string> = Key extends `${infer Stem}_${'one' | 'other'}` ? Stem : Key;
type Paths<Tree> = {
  [Key in keyof Tree & string]: Tree[Key] extends string ? Singular<Key> : `${Key}.${Paths<Tree[Key]>}`;
}[keyof Tree & string];

export type PhraseId = {
  [Space in keyof typeof host]: `${Space}:${Paths<(typeof host)[Space]>}`;
}[keyof typeof host];
export type PhraseValues = Record<string, string | number>;

/** A sentence from the host: in English for logs and commands, and by its id for the panel to translate. */
export interface Message {
  message: string;
  phrase: { id: PhraseId; values: PhraseValues };
}

const english = createInstance();
void english.init({
  lng: 'en',
  resources: { en: host },
  initAsync: false,
  interpolation: { escapeValue: false },
});

export function say(id: PhraseId, values: PhraseValues = {}): Message {
  const message = english.t(id, {
    replace: values,
    count: typeof values.count === 'number' ? values.count : undefined,
  });
  return { message, phrase: { id, values } };
}

/** The same sentence with `change` applied to each text that was put into it. */
export function mapValues({ phrase }: Message, change: (text: string) => string): Message {
  const values = Object.entries(phrase.values).map(([name, value]): [string, string | number] => [
    name,
    typeof value === 'string' ? change(value) : value,
  ]);
  return say(phrase.id, Object.fromEntries(values));
}
