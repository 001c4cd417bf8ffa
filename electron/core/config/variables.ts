import type { ServerConfig } from '#shared/config';

// A fallback needs the `env:`, so that a shell's own `${NAME:-default}` in a script reaches that shell.
const REFERENCE = /\$\{(?:env:)?([A-Za-z_][\w.-]*)(?::-(?<=\{env:[\w.-]+:-)([^{}]*))?\}/g;

/** Stays as written until an instance starts, whose project it then names. */
export const WORKSPACE_FOLDER = 'workspaceFolder';

export function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
}

/** Those that have no fallback. */
export function requiredIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, name = '', fallback]) =>
    fallback === undefined ? name : [],
  );
}

export function hasVariable(text: string): boolean {
  return text.search(REFERENCE) >= 0;
}

/** A shell's `${NAME:-default}` or VS Code's `${input:id}`, which look like variables and are not expanded. */
export function hasForeignVariable(text: string): boolean {
  return /\$\{(\w+:[-=?]|input:)/.test(text);
}

/** One pass: a value that itself contains `${…}` is not expanded again. An unset variable stays literal. */
export function substitute(
  text: string,
  valueOf: (name: string, fallback: string | undefined) => string | undefined,
): string {
  return text.replace(
    REFERENCE,
    (literal, name: string, fallback?: string) => valueOf(name, fallback) ?? literal,
  );
}

/** As in a shell, an empty value counts as none. */
export function orFallback(value: string | undefined, fallback: string | undefined): string | undefined {
  return value || (fallback ?? value);
}

/** An argument may name a variable of the entry's own `env`, for a program such as `mcp-remote` or a shell to fill in. */
export function fillsInItself(written: ServerConfig | null, key: string, variable: string): boolean {
  return key === 'args' && written?.transport === 'stdio' && Object.hasOwn(written.env, variable);
}
