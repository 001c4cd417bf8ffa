import { createInstance, type ResourceLanguage } from 'i18next';
import { host } from './locales/en/host';

type Singular<Key extends string> = Key extends `${infer Stem}_${'one' | 'other'}` ? Stem : Key;
type Paths<Tree> = {
  [Key in keyof Tree & string]: Tree[Key] extends string ? Singular<Key> : `${Key}.${Paths<Tree[Key]>}`;
}[keyof Tree & string];

/** The `namespace:key` of every string in `Catalogs`. */
export type IdsOf<Catalogs> = {
  [Space in keyof Catalogs & string]: `${Space}:${Paths<Catalogs[Space]>}`;
}[keyof Catalogs & string];

export type PhraseId = IdsOf<typeof host>;

/** A sentence that is put into another, such as a reason, is given whole, so that both are translated. */
type PhraseValue = string | number | Message | Message[];
export interface PhraseValues {
  [name: string]: PhraseValue;
}

/** A sentence from the host: in English for logs and commands, and by its id for the panel to translate. */
export interface Message {
  message: string;
  phrase: { id: PhraseId; values: PhraseValues };
}

/** Gives a sentence in one language. A `count` among the values picks the plural. */
export type Translate<Id = PhraseId> = (text: Id | Message, values?: PhraseValues) => string;

export function translator(language: string, catalogs: ResourceLanguage): Translate<string> {
  const strings = createInstance();
  void strings.init({
    lng: language,
    resources: { [language]: catalogs },
    initAsync: false,
    // Whoever shows a sentence escapes it for that place.
    interpolation: { escapeValue: false },
  });
  const translate: Translate<string> = (text, given = {}) => {
    const { id, values } = typeof text === 'string' ? { id: text, values: given } : text.phrase;
    const replace = mapEach(values, (value) =>
      typeof value === 'object'
        ? [value]
            .flat()
            .map((part) => translate(part))
            .join(' ')
        : value,
    );
    return strings.t(id, { replace, count: typeof values.count === 'number' ? values.count : undefined });
  };
  return translate;
}

const english = translator('en', host);

export function say(id: PhraseId, given: PhraseValues = {}): Message {
  // An error is a sentence too, but as an `Error` it would not survive the way to a window.
  const values = mapEach(given, (value) =>
    mapSentences(value, ({ message, phrase }) => ({ message, phrase })),
  );
  return { message: english(id, values), phrase: { id, values } };
}

/** The same sentence with `change` applied to each text that was put into it, however deep. */
export function mapValues({ phrase }: Message, change: (text: string) => string): Message {
  const values = mapEach(phrase.values, (value) =>
    typeof value === 'string' ? change(value) : mapSentences(value, (inner) => mapValues(inner, change)),
  );
  return say(phrase.id, values);
}

/** The text that was put into a sentence as `name`. Empty if there is none. */
export function textIn(sentence: Message | undefined, name: string): string {
  const value = sentence?.phrase.values[name];
  return typeof value === 'string' ? value : '';
}

function mapEach(values: PhraseValues, change: (value: PhraseValue) => PhraseValue): PhraseValues {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value)]));
}

function mapSentences(value: PhraseValue, change: (sentence: Message) => Message): PhraseValue {
  if (Array.isArray(value)) return value.map(change);
  return typeof value === 'object' ? change(value) : value;
}
