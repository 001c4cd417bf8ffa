import { diffWordsWithSpace } from 'diff';
import type { ToolDefinition } from '#shared/catalog';
import { spellOut } from '#shared/invisible';
import { definitionJson } from '#shared/long-integers';
import type { UpdatePreview } from '#shared/updates';
import { counted } from './output';

const DAY_MS = 24 * 3_600_000;
/** Past this many changed words, both texts are given whole. */
const MOST_CHANGES = 2000;

/** As `git diff --word-diff` writes it. */
function wordDiff(before: string, after: string): string {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_CHANGES });
  if (!parts) return `[-${before}-]{+${after}+}`;
  return parts
    .map(({ value, added, removed }) => (added ? `{+${value}+}` : removed ? `[-${value}-]` : value))
    .join('');
}

/** A tool's description, and the rest of its definition. Accepting the tool approves both. */
const textsOf = ({ description = '', ...tool }: ToolDefinition): [string, string] => [
  description,
  definitionJson(tool),
];

const indented = (text: string): string => text.replace(/^.*$/gm, (line) => `      ${spellOut(line)}`);

function ageOf(publishedAt: number): string {
  const days = Math.floor((Date.now() - publishedAt) / DAY_MS);
  return days < 1 ? 'less than a day ago' : `${counted(days, 'day')} ago`;
}

export function describePreview(name: string, preview: UpdatePreview): string {
  const { from, to, publishedAt, isWithdrawn, malware, changes, findings } = preview;
  const published = publishedAt === null ? '' : `, published ${ageOf(publishedAt)}`;
  const tools = [
    ...changes.changed.flatMap(({ before, after }) => {
      const earlier = textsOf(before);
      const diffs = textsOf(after).flatMap((text, at) =>
        text === earlier[at] ? [] : wordDiff(earlier[at] ?? '', text),
      );
      return [`  ~ ${after.name}`, ...diffs.map(indented)];
    }),
    ...changes.added.flatMap((tool) => [`  + ${tool.name}`, ...textsOf(tool).filter(Boolean).map(indented)]),
    ...changes.removed.map((tool) => `  - ${tool.name}`),
  ];
  return [
    `${name}: ${preview.package} ${from ?? '(no version)'} → ${to ?? '(no version)'}${published}`,
    ...(isWithdrawn ? ['Its publisher has withdrawn this release.'] : []),
    ...(malware?.result === 'not-checked' ? [`It was not checked for malware (${malware.reason}).`] : []),
    ...(tools.length > 0 ? tools : ['Its tools are the same.']),
    ...findings.map(({ tool, rule, match }) => `  ! ${tool}: ${rule.message} “${match}”`),
  ].join('\n');
}
