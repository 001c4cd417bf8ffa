import { parse } from 'yaml';
import { CONFIG_KEYS, isConfigKey, OTHER_KEYS, type KeySpec } from '#shared/config-keys';
import type { Text } from './tree';

export function flagOf(text: string): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(text.trim())) return true;
  return /^(false|no|off|0)$/i.test(text.trim()) ? false : undefined;
}

/** Without quotes, YAML 1.1's spellings count too: `500_000`, `0x10`, `1:30`. */
export function numberOf({ text, bare }: Pick<Text, 'text' | 'bare'>): number | undefined {
  const digits = text.trim();
  if (!/^[-+]?\.?\d([\w.:+-]{0,30}[\w.])?$/.test(digits)) return undefined;
  const isDecimal = !bare || /^[1-9]\d*$/.test(digits);
  const value: unknown = isDecimal ? Number(digits.replaceAll('_', '')) : parse(digits, { version: '1.1' });
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** A flag or a number under a key that takes one, so that it is written without quotes. Elsewhere `no` is text. */
export function typedFor(key: string, scalar: Text): string | number | boolean {
  const own = OTHER_KEYS.get(key) ?? key;
  // Of the keys that only Hermes reads, any that takes `false` would be switched on by the text "false".
  const kind = isConfigKey(own) ? CONFIG_KEYS[own].kind : OTHER_KEYS.has(key) ? 'flag' : 'text';
  if (kind === 'flag' || kind === 'flag-or-path' || kind === 'rules')
    return flagOf(scalar.text) ?? scalar.text;
  return (kind === 'seconds' || kind === 'integer' ? numberOf(scalar) : undefined) ?? scalar.text;
}

/** `streamable-http` and its like are what other apps call `http`. */
export function choiceOf(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/^streamable[-_ ]?http$/, 'http');
}

/** The choice that a word means, or `undefined` if it is not one of the key's words. */
export function meaningOf(
  text: string,
  { choices, synonyms = {} }: KeySpec & { kind: 'choice' },
): string | null | undefined {
  const word = choiceOf(text);
  return Object.hasOwn(synonyms, word) ? synonyms[word] : choices.find((known) => choiceOf(known) === word);
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}
