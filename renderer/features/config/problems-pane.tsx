import type { ReactNode } from 'react';
import type { Problem } from '#shared/config';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { Indicator } from '../../ui/badge';
import { Spacer, Text } from '../../ui/layout';
import { worstTone } from '../config-status/problems';
import styles from './config.module.css';

/** The gutter marks the rest. */
const MOST_LISTED = 100;

export function ProblemsPane({ problems }: { problems: Problem[] }): ReactNode {
  const t = useT();
  const count = problems.length;
  return (
    <section className={styles.problems} aria-label={t('shell:problems.title')}>
      <header>
        <span role="status">
          <Indicator tone={count > 0 ? worstTone(problems) : 'success'}>
            {count > 0 ? t('shell:problems.count', { count }) : t('configPage:noProblems')}
          </Indicator>
        </span>
        <Spacer />
        <Text tone="neutral">{t('configPage:leaveHint')}</Text>
      </header>
      {count > 0 && (
        <ul>
          {problems.slice(0, MOST_LISTED).map((problem, index) => (
            <li key={index}>
              <button type="button" onClick={() => navigate({ page: 'config', line: problem.line })}>
                <span role="img" aria-label={t(`shell:problems.${problem.severity}`)}>
                  <Indicator tone={worstTone([problem])} />
                </span>
                <Text tone="neutral">{t('shell:problems.line', { line: problem.line })}</Text>
                <Text>{t(problem)}</Text>
              </button>
            </li>
          ))}
          {count > MOST_LISTED && <li>{t('common:andMore', { count: count - MOST_LISTED })}</li>}
        </ul>
      )}
    </section>
  );
}
