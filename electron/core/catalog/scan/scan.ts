import type { Finding, ToolDefinition } from '#shared/catalog';
import { say, type PhraseId } from '#shared/message';
import { REDACTED, Scrubber } from '#core/secrets/scrubber';
import { hiddenPassage, reveal, spellOut } from '#shared/invisible';
import { byIdentity } from '#core/base/memo';
import { clip } from '../listing/notes';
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

/** Part of a credential is no longer recognised as one, so a passage is taken from the scrubbed text. */
function quote(text: string, find: (scrubbed: string) => string | undefined): string {
  return find(new Scrubber().scrub(text)) ?? REDACTED;
}

function* passagesIn(text: string): Generator<{ id: PhraseId; passage: string }> {
  if (hiddenPassage(text)) yield { id: 'catalog:rules.invisible', passage: quote(text, hiddenPassage) };
  const folded = fold(text);
  for (const { id, patterns } of PHRASE_RULES) {
    const pattern = patterns.find((each) => each.test(folded));
    if (pattern) yield { id, passage: quote(folded, (scrubbed) => pattern.exec(scrubbed)?.[0]) };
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
