export const splitScopes = (scope: string | null | undefined): string[] => scope?.match(/\S+/g) ?? [];

export const unite = (...lists: string[][]): string[] => [...new Set(lists.flat())];

export const covers = (held: string[], wanted: string[]): boolean =>
  wanted.every((scope) => held.includes(scope));
