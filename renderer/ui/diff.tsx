import { diffWordsWithSpace, structuredPatch } from 'diff';
import { useMemo, type ReactNode } from 'react';
import { reveal, spellOut, splitAtInvisible } from '#shared/invisible';
import { useT } from '../stores/language';
import { CodeBlock } from './code-block';
import styles from './diff.module.css';
import { Text } from './layout';
import { printable } from './text';

/** Past this many changes, comparing would hold up the window and nobody would read the outcome. */
const MOST_CHANGES = { lines: 2000, words: 600 };

interface Line {
  sign: string;
  parts: { text: string; isChanged?: boolean }[];
}

/** Lines that were replaced, then those that replaced them, with the words that differ marked in both. */
function markWords(removed: string[], added: string[]): Line[] {
  const words =
    removed.length > 0 && added.length > 0
      ? diffWordsWithSpace(removed.join('\n'), added.join('\n'), { maxEditLength: MOST_CHANGES.words })
      : undefined;
  const side = (sign: string, texts: string[], other: 'added' | 'removed'): Line[] => {
    if (!words) return texts.map((text) => ({ sign, parts: [{ text }] }));
    const lines: Line[] = [{ sign, parts: [] }];
    for (const word of words.filter((each) => !each[other]))
      for (const [index, text] of word.value.split('\n').entries()) {
        if (index > 0) lines.push({ sign, parts: [] });
        if (text) lines.at(-1)?.parts.push({ text, isChanged: word.added || word.removed });
      }
    return lines;
  };
  return [...side('-', removed, 'added'), ...side('+', added, 'removed')];
}

function linesOf(hunk: string[]): Line[] {
  const lines: Line[][] = [];
  const [removed, added]: [string[], string[]] = [[], []];
  for (const line of hunk) {
    const [sign, text] = [line.charAt(0), line.slice(1).replace(/\r$/, '')];
    if (sign === '-') removed.push(text);
    if (sign === '+') added.push(text);
    if (sign === ' ')
      lines.push(markWords(removed.splice(0), added.splice(0)), [{ sign, parts: [{ text }] }]);
  }
  return [...lines.flat(), ...markWords(removed, added)];
}

/** The lines that differ between two texts, with a few around them. Nothing in them is invisible. */
export function Diff({ label, before, after }: { label: string; before: string; after: string }): ReactNode {
  const t = useT();
  const hunks = useMemo(
    () =>
      structuredPatch('', '', before, after, '', '', {
        context: 3,
        maxEditLength: MOST_CHANGES.lines,
      })?.hunks.map(({ lines }) => linesOf(lines)),
    [before, after],
  );

  if (!hunks)
    return (
      <>
        <Text tone="neutral">{t('common:diff.tooLarge')}</Text>
        <CodeBlock exact label={t('common:diff.before')} text={before} />
        <CodeBlock exact label={t('common:diff.after')} text={after} />
      </>
    );
  if (hunks.length === 0) return <Text tone="neutral">{t('common:diff.same')}</Text>;
  return (
    <div className={styles.diff} role="group" aria-label={label} tabIndex={0}>
      {hunks.map((lines, hunk) => (
        <pre key={hunk}>
          {lines.map((line, index) => (
            <DiffLine key={index} {...line} />
          ))}
        </pre>
      ))}
    </div>
  );
}

function DiffLine({ sign, parts }: Line): ReactNode {
  const Tag = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
  return (
    <Tag data-sign={sign}>
      {parts.map(({ text, isChanged }, index) =>
        isChanged ? (
          <mark key={index}>
            <Visible text={text} />
          </mark>
        ) : (
          <Visible key={index} text={text} />
        ),
      )}
    </Tag>
  );
}

/** Invisible characters appear as their codes, or as the words that a model reads in them. */
function Visible({ text }: { text: string }): ReactNode {
  const t = useT();
  return splitAtInvisible(text).map((run, index) => {
    if (index % 2 === 0) return printable(run);
    const words = reveal(run);
    return (
      <span key={index} className={styles.invisible}>
        {words ? t('common:diff.hidden', { words }) : spellOut(run)}
      </span>
    );
  });
}
