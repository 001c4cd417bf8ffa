import { ShieldOff, SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { printable } from '../../ui/text';
import styles from './auth.module.css';

/** The settings that weaken a check for this server, so that none is forgotten. */
export function LoosenedChecks({ server: { name, loosened } }: { server: ServerView }): ReactNode {
  const t = useT();
  if (loosened.length === 0) return null;
  const edit = (
    <Button small icon={SlidersHorizontal} onClick={() => openServer(name, 'settings')}>
      {t('servers:editEntry')}
    </Button>
  );
  return (
    <Callout icon={ShieldOff} title={t('signIn:loosened')} actions={edit}>
      <ul className={styles.loosened}>
        {loosened.map(({ key, effect }) => (
          <li key={effect.phrase.id}>
            <code>{key}</code>
            <span>{printable(t(effect))}</span>
          </li>
        ))}
      </ul>
    </Callout>
  );
}
