const REFERENCE = /\$\{(?:env:)?([A-Za-z_][\w.-]*)\}/g;

/** Stays as written until an instance starts, whose project it then names. */
export const WORKSPACE_FOLDER = 'workspaceFolder';

export function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
}

export function hasVariable(text: string): boolean {
  return text.search(REFERENCE) >= 0;
}

/** A shell's `${NAME:-default}` or VS Code's `${input:id}`, which look like variables and are not expanded. */
export function hasForeignVariable(text: string): boolean {
  return /\$\{(\w+:[-=?]|input:)/.test(text);
}

/** One pass: a value that itself contains `${…}` is not expanded again. An unset variable stays literal. */
export function substitute(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(REFERENCE, (literal, name: string) => valueOf(name) ?? literal);
}
