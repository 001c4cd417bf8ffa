import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
  type ErrorCode,
  LineCounter,
  parseAllDocuments,
} from 'yaml';
import { say, type Message, type PhraseId } from '#shared/message';
import { UnreadableError } from './problems';
import { isNothing, setField, type Block, type Text, type Tree } from './tree';
import { rememberingRecent } from './recently';

/** The one parse behind both reading and editing: every scalar as text, and duplicate keys kept. */
export const parseYaml = rememberingRecent((text) => {
  const lines = new LineCounter();
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    resolveKnownTags: false,
    uniqueKeys: false,
    prettyErrors: false,
    keepSourceTokens: true,
    lineCounter: lines,
  });
  return { documents, lines };
});

/** Slips that show on the line itself. They explain more than the parser's view of what followed. */
const SLIPS: [RegExp, PhraseId][] = [
  [/^ *\t/, 'config:syntax.tab'],
  [/(^ *|[:-])[\u00a0\u3000]/, 'config:syntax.wideSpace'],
  [/^(<{7}|={7}|>{7})/, 'config:syntax.conflictMarker'],
  [/^\s*```/, 'config:syntax.fence'],
  [/^\s*[\w.-]+(：|:[^\s/\\]|\s*=)/, 'config:syntax.colon'],
  [/[[{,]\s*[^\s"',]*\$\{/, 'config:syntax.variableInBrackets'],
  [/[“”‘’]/, 'config:syntax.curlyQuotes'],
];

const BY_CODE: Partial<Record<ErrorCode, PhraseId>> = {
  TAB_AS_INDENT: 'config:syntax.tab',
  BAD_INDENT: 'config:syntax.indent',
  BLOCK_AS_IMPLICIT_KEY: 'config:syntax.indentOrColon',
  MULTILINE_IMPLICIT_KEY: 'config:syntax.indentOrColon',
  BAD_DQ_ESCAPE: 'config:syntax.backslash',
  BAD_SCALAR_START: 'config:syntax.needsQuotes',
  MISSING_CHAR: 'config:syntax.unclosed',
  RESOURCE_EXHAUSTION: 'config:syntax.tooDeep',
};

/** The parser's own messages quote the file, which may hold secrets, and do not say what to write. */
function explainYamlError(code: ErrorCode, lineText: string): Message {
  const start = lineText.slice(0, 500);
  const slip = SLIPS.find(([pattern]) => pattern.test(start));
  return say(slip?.[1] ?? BY_CODE[code] ?? 'config:syntax.other');
}

/** An alias shares its anchor's tree and costs nothing, but `<<` copies keys. */
const MAX_MERGED_KEYS = 1_000_000;
const MAX_DEPTH = 200;

/** Reads YAML with anchors and `<<` resolved and no scalar interpreted. Throws `UnreadableError`. */
export function readYamlTree(source: string): Tree {
  const text = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const { documents, lines } = parseYaml(text);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    const { line } = lines.linePos(error.pos[0]);
    const lineText = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]);
    throw new UnreadableError(line, explainYamlError(error.code, lineText));
  }
  const [first, second] = documents
    .map(({ contents }) => new TreeBuilder(lines).build(contents, 1, 0))
    .filter((tree) => !isNothing(tree));
  if (second) throw new UnreadableError(second.line, say('config:syntax.documents'));
  return first ?? nothing(1);
}

function nothing(line: number): Text {
  return { kind: 'text', line, text: '', bare: true };
}

class TreeBuilder {
  private readonly anchors = new Map<string, Tree>();
  private mergedKeys = 0;

  constructor(private readonly lines: LineCounter) {}

  build(node: ParsedNode | null, parentLine: number, depth: number): Tree {
    if (!node) return nothing(parentLine);
    const line = this.lineAt(node.range[0]);
    if (depth > MAX_DEPTH) throw new UnreadableError(line, say('config:syntax.tooDeep'));
    if (isAlias(node)) {
      // An anchor is known only once its value has ended, so no tree contains itself.
      const anchored = this.anchors.get(node.source);
      if (!anchored) throw new UnreadableError(line, say('config:syntax.unknownAlias'));
      return anchored;
    }
    let tree: Tree;
    if (isMap(node)) tree = this.block(node, line, depth + 1);
    else if (isSeq(node)) {
      tree = { kind: 'list', line, items: node.items.map((item) => this.build(item, line, depth + 1)) };
    } else tree = this.text(node, line);
    if (node.anchor) this.anchors.set(node.anchor, tree);
    return tree;
  }

  private text(node: Scalar.Parsed, line: number): Text {
    const bare = node.type === 'PLAIN' && node.tag !== 'tag:yaml.org,2002:str';
    return { kind: 'text', line, text: node.source, bare, folded: bare && this.lineAt(node.range[1]) > line };
  }

  private block(node: YAMLMap.Parsed, line: number, depth: number): Block {
    const own: Block = { kind: 'block', line, fields: new Map() };
    const bases: Tree[] = [];
    for (const pair of node.items) {
      const key = this.build(pair.key, line, depth);
      const keyLine = this.lineAt(pair.key.range[0]);
      const value = this.build(pair.value, keyLine, depth);
      if (key.kind !== 'text') continue;
      // YAML takes these for part of the key, which silently moves it or swallows its value.
      if (key.bare && /(^|:)[\u00a0\u3000]/.test(key.text)) {
        throw new UnreadableError(keyLine, say('config:syntax.wideSpace'));
      }
      if (isScalar(pair.key) && key.bare && key.text === '<<') bases.push(value);
      else setField(own, key.text, { line: keyLine, value });
    }
    return bases.length === 0 ? own : this.merge(own, bases);
  }

  /** A block's own keys win, then a later `<<`, and within one `<<` the earlier of its list. */
  private merge(own: Block, bases: Tree[]): Block {
    const weakestFirst = bases.flatMap((base) => (base.kind === 'list' ? base.items.toReversed() : [base]));
    const fields: Block['fields'] = new Map();
    for (const base of [...weakestFirst, own]) {
      if (base.kind !== 'block') throw new UnreadableError(own.line, say('config:syntax.merge'));
      this.mergedKeys += base.fields.size + 1;
      if (this.mergedKeys > MAX_MERGED_KEYS) throw new UnreadableError(own.line, say('config:file.aliases'));
      for (const [key, field] of base.fields) fields.set(key, field);
    }
    return { ...own, fields };
  }

  private lineAt(offset: number): number {
    return this.lines.linePos(offset).line;
  }
}
