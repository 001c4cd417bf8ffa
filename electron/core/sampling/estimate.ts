import { isObject } from '#shared/json';

const BYTES_PER_TOKEN = 4;
/** Providers scale a picture down, so its cost has little to do with its size. */
const MEDIA_TOKENS = 1500;

/** A rule of thumb for what some content costs, for use until or unless a provider says. */
export function estimateTokens(content: unknown): number {
  let media = 0;
  const text = JSON.stringify([content], (_, value: unknown) => {
    if (!isObject(value) || typeof value.data !== 'string') return value;
    if (value.type !== 'image' && value.type !== 'audio') return value;
    media++;
    return null;
  });
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + media * MEDIA_TOKENS;
}
