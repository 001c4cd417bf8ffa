import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { Button } from '../button';
import { Text } from '../layout';
import { printable } from '../text';
import styles from './schema-form.module.css';

/** Finds values for one text field. `json` is all that the form holds. */
export type Suggest = (field: string, json: string, signal: AbortSignal) => Promise<string[]>;

const PAUSE_MS = 200;
const MOST_SHOWN = 12;

interface SuggestedProps {
  value: string;
  find: (signal: AbortSignal) => Promise<string[]>;
  onPick: (value: string) => void;
  /** The field. */
  children: ReactNode;
}

/** Offers values under a field while it is filled in. They stay afterwards, so that nothing moves under a click. */
export function Suggested({ value, find, onPick, children }: SuggestedProps): ReactNode {
  const t = useT();
  const [hasFocus, setFocus] = useState(false);
  const [found, setFound] = useState<string[]>([]);
  const ask = useEffectEvent(find);
  useEffect(() => {
    if (!hasFocus) return;
    const controller = new AbortController();
    // A field can be filled in without them, so a failure only leaves those of before.
    const timer = setTimeout(() => void ask(controller.signal).then(setFound, () => undefined), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [hasFocus, value]);

  const values = [...new Set(found)];
  return (
    <div onFocus={() => setFocus(true)} onBlur={() => setFocus(false)}>
      {children}
      <div className={styles.suggestions} role="group" aria-label={t('common:form.suggestions')}>
        {values.slice(0, MOST_SHOWN).map((each) => (
          <Button key={each} small onClick={() => onPick(each)}>
            <Text truncate>{printable(each.slice(0, 200))}</Text>
          </Button>
        ))}
        {values.length > MOST_SHOWN && (
          <Text small tone="neutral">
            {t('common:andMore', { count: values.length - MOST_SHOWN })}
          </Text>
        )}
      </div>
    </div>
  );
}
