import { CONFIG_KEYS, isConfigKey, isKeyGroup, type KeySpec } from '#shared/config-keys';
import type { EditValue, Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { checkKeys } from '#core/config/entry-keys';
import { problemOf, Problems } from '#core/config/problems';
import { meaningOf, typedFor } from '#core/config/scalars';
import { splitWords } from '#core/config/shell-words';
import { expandedSize, fieldsOf, isNothing, type Block, type Tree } from '#core/config/tree';
import { hasVariable } from '#core/config/variables';
import { readYamlTree } from '#core/config/yaml-tree';

/** A variable's or a header's name may itself hold dots. */
function pathOf(key: string): string[] {
  const [, group, name] = /^(env|headers)\.(.+)$/s.exec(key) ?? [];
  return group && name ? [group, name] : key.split('.');
}

function valueOf(tree: Tree, key: string): EditValue {
  if (tree.kind === 'list') return tree.items.map((item) => valueOf(item, ''));
  if (tree.kind === 'block')
    return Object.fromEntries(
      fieldsOf(tree).map(([name, { value }]) => [name, valueOf(value, `${key}.${name}`)]),
    );
  // Hermes reads `args` only as a list.
  return key === 'args' ? (splitWords(tree.text) ?? tree.text) : typedFor(key, tree);
}

/** In a file an unknown key is only a warning, but nobody sets one on purpose. */
function requireKnownKeys([first = '', ...rest]: string[], value: Tree): void {
  const under = (inner: Tree, key: string): Block => ({
    kind: 'block',
    line: 1,
    fields: new Map([[key, { line: 1, value: inner }]]),
  });
  const problems = new Problems();
  checkKeys(under(rest.reduceRight<Tree>(under, value), first), problems);
  const [problem] = problems.all;
  if (problem && (isKeyGroup(first) || !isConfigKey(first)))
    throw new TalariaError('invalid', say('editing:invalid', { key: problem.key ?? first, reason: problem }));
}

/** The same goes for a word that a key takes only with a warning. */
function requireKnownChoice(key: string, value: Tree): void {
  if (!isConfigKey(key) || value.kind !== 'text' || value.text === '' || hasVariable(value.text)) return;
  const spec: KeySpec = CONFIG_KEYS[key];
  if (spec.kind !== 'choice' || spec.otherwise === undefined || meaningOf(value.text, spec) !== undefined)
    return;
  const reason = say('config:value.choice', { key, choices: spec.choices.join(', ') });
  throw new TalariaError('invalid', say('editing:invalid', { key, reason }));
}

function readValue(key: string, yaml: string): Tree {
  try {
    const tree = readYamlTree(yaml);
    if (expandedSize(tree) <= LIMITS.configBytes) return tree;
  } catch (error) {
    throw new TalariaError('invalid', say('editing:notYaml', { key, reason: problemOf(error) }));
  }
  throw new TalariaError('invalid', say('config:file.aliases'));
}

/** The operation behind `talaria set NAME KEY VALUE`. `null` removes the key. */
export function setFromYaml(server: string, key: string, yaml: string): Operation {
  const path = pathOf(key);
  if (path.includes('')) throw new TalariaError('invalid', say('editing:notAKey', { key }));
  const tree = readValue(key, yaml);
  if (isNothing(tree)) {
    // An unset shell variable or a value that starts with `#` would otherwise remove the key.
    if (!/^\s*(null|~)\s*$/i.test(yaml)) throw new TalariaError('invalid', say('editing:noValue', { key }));
    return { op: 'unset', server, path };
  }
  // YAML would drop the `#1` of `pass #1` as a comment, and the `&a` of `&a b` as an anchor.
  if (tree.kind === 'text' && tree.bare && tree.text !== yaml.trim())
    throw new TalariaError('invalid', say('editing:partlySyntax', { key }));
  requireKnownKeys(path, tree);
  requireKnownChoice(key, tree);
  return { op: 'set', server, path, value: valueOf(tree, key) };
}
