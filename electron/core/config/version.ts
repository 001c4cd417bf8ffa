import { createHash } from 'node:crypto';

/** Names a text, so that an edit can say which one it was made against. */
export function versionOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
