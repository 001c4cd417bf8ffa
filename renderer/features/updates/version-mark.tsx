import { CircleArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import { Text } from '../../ui/layout';
import { openUpdate } from './update-dialog';
import styles from './updates.module.css';
import { useVersion } from './versions';

/** For a server's row: its version, and a newer one that leads to the update. */
export function VersionMark({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { current, latest, isBehind } = useVersion(server) ?? {};
  if (!current) return null;
  return (
    <>
      <span className={styles.current}>
        <Text small truncate tone="neutral">
          {current}
        </Text>
      </span>
      {isBehind && latest && (
        <button
          type="button"
          className={styles.newer}
          aria-label={t('updates:updateNamed', { name: serverTitle(server.name), version: latest })}
          title={t('updates:updateTo', { version: latest })}
          onClick={() => openUpdate(server.name)}
        >
          <Badge tone="accent" icon={CircleArrowUp}>
            {latest}
          </Badge>
        </button>
      )}
    </>
  );
}
