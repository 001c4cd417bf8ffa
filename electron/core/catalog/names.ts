import { createHash } from 'node:crypto';
import { BUILT_IN_TOOLS } from './search/built-ins';

const MAX_LENGTH = 64;
const HASH_LENGTH = 8;

/** The gateway's own tools. */
export const BUILT_IN_NAMES: readonly string[] = BUILT_IN_TOOLS.map(({ name }) => name);

const shortHash = (text: string): string =>
  createHash('sha256').update(text).digest('hex').slice(0, HASH_LENGTH);

const sanitize = (text: string): string => text.replace(/[^A-Za-z0-9_]/gu, '_');

/** `name`, cut if need be to make room, followed by a hash of `identity`. */
export function withHash(name: string, identity: string, maxLength = MAX_LENGTH): string {
  return `${name.slice(0, maxLength - HASH_LENGTH - 1)}_${shortHash(identity)}`;
}

/** Distinct names stay distinct, so this also fits a catalog's names to an agent with a shorter limit. */
export function shortenName(name: string, maxLength: number): string {
  return name.length > maxLength ? withHash(name, name, maxLength) : name;
}

export function serverPrefix(server: string): string {
  return `mcp_${/[A-Za-z0-9]/.test(server) ? sanitize(server) : shortHash(server)}_`;
}

/** A tool's prefixed name before anything cuts it or moves it aside. */
export const fullName = (server: string, tool: string): string => serverPrefix(server) + sanitize(tool);

/** The name that a tool has unless another tool wants it too. */
export function exposedName(server: string, tool: string, maxLength = MAX_LENGTH): string {
  return shortenName(fullName(server, tool), maxLength);
}
