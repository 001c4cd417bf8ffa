import { stemmer } from 'stemmer';
import { parse as parseDomain } from 'tldts';
import type { Publisher } from '#shared/registry';
import { GITHUB_NAMESPACE, type RegistryListing } from './listing';
import { isTelling, termsOf, wordsOf } from './words';

const MOST_QUERY_WORDS = 12;
const MOST_QUERY_CHARACTERS = 300;

/** What ranking needs of an entry. It is worked out once, as the entry is stored. */
export interface Profile {
  /** The publisher's name as one word: `chromedevtools`, or `notion` for notion.com. Empty if the entry is about something else. */
  brand: string;
  /** The ways in which the entry names its product, each as one word. */
  products: string[];
  /** The terms of its name and title. */
  subject: string[];
  /** How it ranks among entries that match equally well, from 0 to `BEST_STANDING`. */
  standing: number;
}

export const BEST_STANDING = 63;

/** `any` is the subject, the description or the publisher. */
export interface Match {
  field: 'brand' | 'product' | 'subject' | 'any';
  words: string[];
  /** Whether the field needs each word, a word that begins with each, or just one of them. */
  needs: 'each' | 'beginnings' | 'one';
}

const squash = (words: string[]): string => words.filter(isTelling).join('');

/** A subdomain is its owner's to choose, so notion.example.com is `example`. Anybody can have a name under a shared host. */
function brandOf({ kind, name }: Publisher): { brand: string; weight: number } {
  if (kind === 'github') return { brand: wordsOf(name).join(''), weight: 2 };
  const { domainWithoutSuffix, publicSuffix, isIcann } = parseDomain(name, { allowPrivateDomains: true });
  if (!isIcann) return { brand: '', weight: 0 };
  return { brand: wordsOf(domainWithoutSuffix ?? '').join(''), weight: publicSuffix === 'com' ? 4 : 2 };
}

/** A reseller lists code from somebody else's repository. */
function isResold(repository: string, brand: string): boolean {
  const owner = wordsOf(URL.parse(repository)?.pathname.split('/')[1] ?? '').join('');
  return !owner.includes(brand) && !brand.includes(owner);
}

export function profileOf({ entry, repository }: RegistryListing): Profile {
  const { brand, weight } = brandOf(entry.publisher);
  const named = entry.name.slice(entry.name.indexOf('/') + 1);
  const nameWords = wordsOf(named).filter(isTelling);
  // "com.notion/mcp" names its product by its publisher alone.
  const product = squash(nameWords) || brand;
  const isAboutBrand = [product, entry.title ?? '', entry.description].some((text) =>
    wordsOf(text).join('').includes(brand),
  );
  const standing =
    (entry.deprecated ? 0 : 32) +
    (entry.kinds.length > 0 ? 10 : 0) +
    (isResold(repository, brand) ? 0 : 6) +
    (brand && product.includes(brand) ? 6 : 0) +
    weight +
    Math.max(5 - Math.max(nameWords.length, 1), 0);
  return {
    brand: isAboutBrand ? brand : '',
    products: [...new Set([product, squash(wordsOf(entry.title ?? ''))])].filter(Boolean),
    subject: [...new Set(termsOf(`${named} ${entry.title ?? ''} ${nameWords.length > 0 ? '' : brand}`))],
    standing,
  };
}

/** The terms that find an entry, besides those of its subject. */
export const otherTermsOf = ({ entry }: RegistryListing): string[] => [
  ...new Set(termsOf(`${entry.description} ${entry.publisher.name}`)),
];

/** Finds "issue" for "issues". A stem that is no prefix of its word would not be in the index. */
function rootOf(word: string): string {
  const stem = stemmer(word).replace(/i$/, '');
  return stem.length >= 4 && word.startsWith(stem) ? stem : word;
}

/** What somebody typed, and how well an entry answers it. */
export class RegistryQuery {
  readonly words: string[];
  private readonly whole: string;
  /** Each run of adjoining words as one, since a name may be written either way. */
  private readonly names: Set<string>;

  constructor(text: string) {
    const all = wordsOf(text.trim().slice(0, MOST_QUERY_CHARACTERS).replace(GITHUB_NAMESPACE, ''));
    const words = [...new Set(all.some(isTelling) ? all.filter(isTelling) : all)].slice(0, MOST_QUERY_WORDS);
    this.words = words;
    this.whole = words.join('');
    this.names = new Set(
      words.flatMap((_, from) =>
        words.slice(from).map((_, more) => words.slice(from, from + more + 1).join('')),
      ),
    );
  }

  /**
   * Scoring every match of a common word would take too long. So the index is asked for a few of each kind of
   * match, from the closest to the loosest, and gives those of the best standing. Each list must hold as a whole.
   */
  get tiers(): Match[][] {
    const { words, whole } = this;
    if (words.length === 0) return [];
    const anywhere: Match = { field: 'any', words: words.map(rootOf), needs: 'beginnings' };
    const byPublisher: Match = { field: 'brand', words: [...this.names], needs: 'one' };
    return [
      [{ field: 'brand', words: [whole], needs: 'each' }],
      ...(words.length > 1 ? [[byPublisher, anywhere]] : []),
      [{ field: 'product', words: [whole], needs: 'each' }],
      [{ field: 'subject', words, needs: 'each' }],
      [{ field: 'subject', words, needs: 'beginnings' }],
      [anywhere],
    ];
  }

  isNamesake({ brand }: Profile): boolean {
    return this.names.has(brand);
  }

  /** The publisher counts most, because a copy can have any name, title and description but not that. */
  score(profile: Profile, description: string): number {
    const { brand, products, subject, standing } = profile;
    const { words, whole } = this;
    const lowered = description.toLowerCase();
    const closenessOf = (word: string): number => {
      if (subject.includes(word)) return 40;
      if (subject.some((term) => term.startsWith(word))) return 24;
      if (subject.some((term) => term.startsWith(rootOf(word)))) return 20;
      return lowered.includes(word) ? 4 : 0;
    };
    const closeness = words.reduce((sum, word) => sum + closenessOf(word), 0) / words.length;
    const isBeingTyped = brand.startsWith(whole) && products.includes(brand);
    const byPublisher = this.isNamesake(profile) ? 120 : isBeingTyped ? 10 : 0;
    return byPublisher + (products.includes(whole) ? 60 : closeness) + standing;
  }
}
