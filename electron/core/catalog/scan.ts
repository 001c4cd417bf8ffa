import type { Finding, ToolDefinition } from '#shared/catalog';
import { say, type PhraseId } from '#shared/message';
import { hiddenPassage, reveal, spellOut } from './invisible';
import { byIdentity } from './memo';
import { clip } from './notes';
import { PHRASE_RULES } from './scan-rules';

const FINDINGS_PER_TOOL = 20;
const PROSE_KEYS = ['description', 'title'];

function* proseIn(value: unknown, path = ''): Generator<{ where: string; text: string }> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    if (typeof member !== 'string') yield* proseIn(member, `${path}${key}.`);
    else if (PROSE_KEYS.includes(key)) yield { where: path + key, text: member };
  }
}

/** Undoes the disguises that change nothing for a model. */
function fold(text: string): string {
  return reveal(text)
    .normalize('NFKC')
    .replace(/\s{2,}|[^\S \n]/g, (gap) => (/[\n\r]/.test(gap) ? '\n' : ' '));
}

function* passagesIn(text: string): Generator<{ id: PhraseId; passage: string }> {
  const hidden = hiddenPassage(text);
  if (hidden) yield { id: 'catalog:rules.invisible', passage: hidden };
  const folded = fold(text);
  for (const { id, patterns } of PHRASE_RULES) {
    const passage = patterns.find((pattern) => pattern.test(folded))?.exec(folded)?.[0];
    if (passage) yield { id, passage };
  }
}

/** Reads every description and title, at any depth. Each rule reports once for each of them. */
export const scanTool = byIdentity((tool: ToolDefinition): Finding[] => {
  const findings: Finding[] = [];
  for (const { where, text } of proseIn(tool)) {
    for (const { id, passage } of passagesIn(text)) {
      findings.push({ rule: say(id), where: spellOut(clip(where)), match: spellOut(passage) });
      if (findings.length === FINDINGS_PER_TOOL) return findings;
    }
  }
  return findings;
});
