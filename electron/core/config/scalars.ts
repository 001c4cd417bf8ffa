import { parse } from 'yaml';
import { CONFIG_KEYS, isConfigKey } from '#shared/config-keys';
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
  const kind = isConfigKey(key) ? CONFIG_KEYS[key].kind : 'text';
  if (kind === 'flag' || kind === 'flag-or-path') return flagOf(scalar.text) ?? scalar.text;
  return (kind === 'seconds' || kind === 'integer' ? numberOf(scalar) : undefined) ?? scalar.text;
}

/** `streamable-http` and its like are what other apps call `http`. */
export function choiceOf(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/^streamable[-_ ]?http$/, 'http');
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}
