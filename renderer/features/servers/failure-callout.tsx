import type { ReactNode } from 'react';
import { lastWords, type Failure } from '#shared/failure';
import { useT } from '../../stores/language';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { printable } from '../../ui/text';
import styles from './failure-callout.module.css';

interface FailureCalloutProps {
  failure: Failure;
  /** The project whose instance it befell. */
  where?: string;
  tone?: 'danger' | 'warning';
  actions?: ReactNode;
  children?: ReactNode;
}

/** A cause and its next step, with a crashed server's own reason in view and the rest of the evidence one click away. */
export function FailureCallout({
  failure,
  where,
  tone = 'danger',
  actions,
  children,
}: FailureCalloutProps): ReactNode {
  const t = useT();
  const reason = lastWords(failure);
  const advice = (
    <>
      {(failure.cause !== 'exited' || reason.length === 0) && t(failure.nextStep)} {children}
    </>
  );
  return (
    <Callout
      tone={tone}
      title={where ? t('servers:inProject', { where, text: failure.summary }) : t(failure.summary)}
      actions={actions}
    >
      {reason.length > 0 && <pre className={styles.reason}>{printable(reason.join('\n'))}</pre>}
      {failure.evidence.length > 0 ? (
        <Disclosure lead={advice} label={t('servers:evidence')}>
          <CodeBlock label={t('servers:evidence')} text={failure.evidence.join('\n')} />
        </Disclosure>
      ) : (
        <p>{advice}</p>
      )}
    </Callout>
  );
}
