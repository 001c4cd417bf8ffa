import { Check, Copy } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { spellOut } from '#shared/invisible';
import { client } from '../stores/client';
import { useT } from '../stores/language';
import { toastError } from '../stores/toasts';
import { Button, IconButton } from './button';
import styles from './code-block.module.css';
import { printable } from './text';

/** Laying out megabytes of text would freeze the window, so it comes this many characters at a time. */
const PORTION = 50_000;

export function CopyButton({ text, label }: { text: string | (() => string); label?: string }): ReactNode {
  const t = useT();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = (): void => {
    client
      .call('desktop.copy', { text: typeof text === 'string' ? text : text() })
      .then(() => setCopied(true), toastError);
  };
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? t('common:copied') : (label ?? t('common:copy'))}
      onClick={copy}
    />
  );
}

interface CodeBlockProps {
  text: string;
  label: string;
  /** Spells out invisible characters, for a text that the user must judge. */
  exact?: boolean;
}

/** Text of any size and origin, with a button that copies all of it unaltered. */
export function CodeBlock({ text, label, exact }: CodeBlockProps): ReactNode {
  const t = useT();
  const [shown, setShown] = useState(PORTION);
  return (
    <div className={styles.block}>
      <pre tabIndex={0} role="group" aria-label={label}>
        {printable(exact ? spellOut(text.slice(0, shown)) : text.slice(0, shown))}
      </pre>
      <div className={styles.copy}>
        <CopyButton text={text} />
      </div>
      {text.length > shown && (
        <div className={styles.more}>
          {t('common:partShown', { shown, total: text.length })}
          <Button small onClick={() => setShown(shown + PORTION)}>
            {t('common:showMore')}
          </Button>
        </div>
      )}
    </div>
  );
}
