import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '#shared/catalog';
import { useT } from '../../stores/language';
import { Callout } from '../../ui/callout';
import { Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import styles from './tools.module.css';

/** What the scan found in one tool. Nothing for a clean one. */
export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  const t = useT();
  if (findings.length === 0) return null;
  return (
    <Callout tone="warning" icon={ShieldAlert} title={t('tools:findingsTitle')}>
      {findings.map(({ rule, where, match }, index) => (
        <div key={index} className={styles.finding}>
          {t(rule)} ·{' '}
          <Text mono tone="neutral">
            {where}
          </Text>
          <blockquote>{printable(match)}</blockquote>
        </div>
      ))}
    </Callout>
  );
}
