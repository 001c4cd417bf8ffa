import { parse, TomlError } from 'smol-toml';
import { UnreadableError } from '#core/config/problems';
import { fieldAt, fieldsOf, treeOf, type Tree } from '#core/config/tree';
import { say } from '#shared/message';

/** Throws `UnreadableError`. The parser gives no positions, so a server's values all stand on its header's line. */
export function readTomlTree(source: string): Tree {
  const text = source.replace(/\r\n?/g, '\n');
  try {
    const root = treeOf(parse(text, { integersAsBigInt: true }));
    const headers = headerLines(text);
    for (const [name, field] of fieldsOf(fieldAt(root, 'mcp_servers')?.value)) {
      field.line = headers.get(name) ?? 1;
      moveTo(field.value, field.line);
    }
    return root;
  } catch (error) {
    if (error instanceof TomlError) {
      const hasWideSpace = /[\u00a0\u3000]/.test(text.split('\n')[error.line - 1] ?? '');
      throw new UnreadableError(
        error.line,
        say(hasWideSpace ? 'config:syntax.wideSpace' : 'apps:syntax.toml'),
      );
    }
    throw error instanceof RangeError ? new UnreadableError(1, say('config:syntax.tooDeep')) : error;
  }
}

function headerLines(text: string): Map<string, number> {
  const headers = text.split('\n').map((line, index): [string, number] => {
    const [, name = ''] = /^\s*\[\s*mcp_servers\.["']?(.+?)["']?\s*\]/.exec(line) ?? [];
    return [name, index + 1];
  });
  return new Map(headers);
}

function moveTo(tree: Tree, line: number): void {
  tree.line = line;
  for (const [, field] of fieldsOf(tree)) {
    field.line = line;
    moveTo(field.value, line);
  }
}
