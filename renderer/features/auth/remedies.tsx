import type { ReactNode } from 'react';
import { yamlOf, type Remedy } from '#shared/failure';
import { useT } from '../../stores/language';
import { ActionButton } from '../../ui/button';
import { Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { applyRemedy } from './actions';
import styles from './auth.module.css';

/** The settings that would get past a refusal. Each button stands beside the line that it writes. */
export function Remedies({ name, remedies }: { name: string; remedies: Remedy[] }): ReactNode {
  const t = useT();
  return (
    <Stack gap={6}>
      <ul className={styles.remedies}>
        {remedies.map((remedy) => (
          <li key={remedy.label.phrase.id}>
            <ActionButton small action={() => applyRemedy(name, remedy)}>
              {t(remedy.label)}
            </ActionButton>
            <code>{printable(`${remedy.key}: ${yamlOf(remedy)}`)}</code>
          </li>
        ))}
      </ul>
      <Text small tone="neutral">
        {t('signIn:remedy.hint', { count: remedies.length })}
      </Text>
    </Stack>
  );
}
