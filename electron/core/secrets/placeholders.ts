import { isSecretName } from './scrubber';

const PLACEHOLDER =
  /<[A-Za-z][\w -]*>|(?:[A-Z]:)?[/\\]?(?:absolute[/\\])?\bpath[/\\]to[/\\][^\s,"']*|[\w-]{0,40}(?<![A-Za-z\d])your[-_ ][\w -]*\w|[\w-]{1,60}[-_]here$|\b(?:[a-z]{2,6}[-_])?(?:x{6,}$|(?<=[-_])\.{3}$)/gi;

/** What a README leaves for its reader to replace, such as `<TOKEN>`, `YOUR_API_KEY` or `/path/to/folder`. */
export function placeholdersIn(text: string): string[] {
  const outsideVariables = text.replace(/\$\{[^{}]*\}/g, ' ');
  return [...new Set(outsideVariables.match(PLACEHOLDER))];
}

export function isPlaceholder(text: string): boolean {
  return placeholdersIn(text).length > 0;
}

export function asksForSecret(label: string, placeholder: string): boolean {
  return !/path[/\\]to/i.test(placeholder) && (isSecretName(label) || isSecretName(placeholder));
}
