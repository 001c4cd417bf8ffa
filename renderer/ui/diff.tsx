import { structuredPatch } from 'diff';
import { useMemo, type ReactNode } from 'react';
import { useT } from '../stores/language';
import { CodeBlock } from './code-block';
import styles from './diff.module.css';
import { Text } from './layout';
import { printable } from './text';

/** Past this many changed lines, comparing would hold up the window and nobody would read the outcome. */
const MOST_CHANGES = 2000;

/** The lines that differ between two texts, with a few around them. */
export function Diff({ label, before, after }: { label: string; before: string; after: string }): ReactNode {
  const t = useT();
  const patch = useMemo(
    () => structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MOST_CHANGES }),
    [before, after],
  );

  if (!patch)
    return (
      <>
        <Text tone="neutral">{t('common:diff.tooLarge')}</Text>
        <CodeBlock label={t('common:diff.before')} text={before} />
        <CodeBlock label={t('common:diff.after')} text={after} />
      </>
    );
  if (patch.hunks.length === 0) return <Text tone="neutral">{t('common:diff.same')}</Text>;
  return (
    <div className={styles.diff} role="group" aria-label={label} tabIndex={0}>
      {patch.hunks.map(({ oldStart, lines }) => (
        <pre key={oldStart}>
          {lines.map((line, index) => (
            <Line key={index} sign={line.charAt(0)} text={line.slice(1)} />
          ))}
        </pre>
      ))}
    </div>
  );
}

function Line({ sign, text }: { sign: string; text: string }): ReactNode {
  // A backslash marks the note that a text has no final newline.
  if (sign === '\\') return null;
  const Tag = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
  return <Tag data-sign={sign}>{printable(text.replace(/\r$/, ''))}</Tag>;
}
