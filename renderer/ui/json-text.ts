import { createScanner, findNodeAtLocation, parseTree } from 'jsonc-parser';

// JSON is handled here as text, because parsing it would round long integers.

/** Longer JSON is shown as it came: laying it out would hold up the window. */
export const LONGEST_LAID_OUT = 1_000_000;
const DEEPEST_INDENT = 40;

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The text of the value that the keys lead to. */
export function sourceAt(json: string, ...keys: string[]): string | undefined {
  const tree = parseTree(json);
  const node = tree && findNodeAtLocation(tree, keys);
  return node && json.slice(node.offset, node.offset + node.length);
}

/** Indents a JSON object or list, leaving each value as written. Any other text comes back unchanged. */
export function indentJson(text: string): string {
  if (text.length > LONGEST_LAID_OUT || !/^\s*[[{]/.test(text) || !isJson(text)) return text;
  const scanner = createScanner(text, true);
  let [laidOut, previous, depth] = ['', '', 0];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    const opened = previous === '{' || previous === '[';
    const closes = token === '}' || token === ']';
    depth += Number(opened) - Number(closes);
    if (previous === ',' || opened !== closes) laidOut += `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
    laidOut += token === ':' ? ': ' : token;
    previous = token;
  }
  return laidOut;
}
