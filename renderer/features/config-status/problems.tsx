import { CircleCheck, FileText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Problem } from '#shared/config';
import type { ServerView } from '#shared/server';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { openConfigLine } from '../../stores/navigation';
import { perform } from '../../stores/perform';
import { Indicator } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Text } from '../../ui/layout';
import { Empty } from '../../ui/states';
import type { Tone } from '../../ui/tone';
import styles from './problems.module.css';

const TONES: Record<Problem['severity'], Tone> = { error: 'danger', warning: 'warning', info: 'neutral' };
const PORTION = 100;

export function worstTone(problems: Problem[]): Tone {
  const has = (severity: Problem['severity']): boolean =>
    problems.some((problem) => problem.severity === severity);
  return TONES[has('error') ? 'error' : has('warning') ? 'warning' : 'info'];
}

/** What the file that defines a server has to say about its entry. */
export function useProblemsOf({ label, project }: ServerView): Problem[] {
  const config = useSlice('config');
  const projects = useSlice('projects');
  const file = project === null ? config : projects.find(({ path }) => path === project);
  return file?.problems.filter(({ server }) => server === label) ?? [];
}

export function OpenConfigButton({ small }: { small?: boolean }): ReactNode {
  const t = useT();
  return (
    <ActionButton small={small} icon={FileText} action={() => perform('desktop.openConfig', {})}>
      {t('shell:openConfig')}
    </ActionButton>
  );
}

interface ProblemListProps {
  problems: Problem[];
  /** Makes each line a link. Left out for a file that the Config page does not show. */
  onLine?: (line: number) => void;
}

export function ProblemList({ problems, onLine }: ProblemListProps): ReactNode {
  const t = useT();
  const [shown, setShown] = useState(PORTION);
  return (
    <>
      <ul className={styles.problems}>
        {problems.slice(0, shown).map((problem, index) => (
          <li key={index}>
            <span role="img" aria-label={t(`shell:problems.${problem.severity}`)}>
              <Indicator tone={TONES[problem.severity]} />
            </span>
            <div>
              <p>{t(problem)}</p>
              <Text small tone="neutral">
                {onLine ? (
                  <button type="button" className={styles.line} onClick={() => onLine(problem.line)}>
                    {t('shell:problems.line', { line: problem.line })}
                  </button>
                ) : (
                  t('shell:problems.line', { line: problem.line })
                )}
                {[problem.server, problem.key].map((part) => part && ` · ${part}`)}
              </Text>
            </div>
          </li>
        ))}
      </ul>
      {problems.length > shown && (
        <Button onClick={() => setShown(shown + PORTION)}>{t('common:showMore')}</Button>
      )}
    </>
  );
}

export function ProblemsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const { problems } = useSlice('config');
  return (
    <Dialog title={t('shell:problems.title')} footer={<OpenConfigButton />} onClose={onClose}>
      {problems.length > 0 ? (
        <ProblemList
          problems={problems}
          onLine={(line) => {
            onClose();
            openConfigLine(line);
          }}
        />
      ) : (
        <Empty icon={CircleCheck} title={t('shell:problems.none')} />
      )}
    </Dialog>
  );
}
