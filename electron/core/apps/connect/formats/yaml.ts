import { applyChanges } from '#core/editing/yaml/apply-operations';
import { readingOf } from '#core/editing/yaml/validate';
import { lineBreakOf } from '#core/editing/yaml/splice';
import { readYamlTree } from '#core/config/yaml-tree';
import { type EditableFormat, readingOfTree } from './format';

export const yaml: EditableFormat = {
  name: 'yaml',
  read(text) {
    const tree = readYamlTree(text);
    // The editor's reading tells a bare word from a bare number, which the tree does not.
    return readingOf(text) ?? readingOfTree(tree);
  },
  change(text, change) {
    // Left to itself, the editor would start an empty file with Hermes's key.
    const lineBreak = lineBreakOf(text);
    const opening = `${/[^\n]$/.test(text) ? lineBreak : ''}${change.path[0] ?? ''}:${lineBreak}`;
    const start = readingOf(text) === null ? text + opening : text;
    return applyChanges(start, [() => [{ kind: 'set', ...change }]]);
  },
};
