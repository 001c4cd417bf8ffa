import type { ReactNode } from 'react';
import { serverTitle } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Text } from '../../ui/layout';
import { Section } from '../../ui/page';
import { printable } from '../../ui/text';
import { RelativeTime } from '../../ui/time';
import { FolderLabel } from '../projects/folder-label';
import styles from './agents.module.css';
import { runningApps } from './running-apps';

export function SessionList(): ReactNode {
  const t = useT();
  const apps = runningApps(useSlice('sessions'));
  return (
    <Section
      title={t('projectsPage:sessions.title')}
      description={apps.length === 0 ? t('projectsPage:sessions.noneHint') : undefined}
    >
      {apps.length > 0 && (
        <ul className={styles.list}>
          {apps.map(({ id, agent, client, folder, project, servers, since }) => (
            <li key={id} className={styles.session}>
              <div>
                <Text strong truncate>
                  {agent}
                </Text>
                <Text small truncate tone="neutral">
                  {printable(
                    [client, servers.map((name) => serverTitle(name)).join(', ')].filter(Boolean).join(' · '),
                  )}
                </Text>
              </div>
              <FolderLabel project={project} folder={folder} />
              <Text small tone="neutral">
                {t('projectsPage:sessions.started')} <RelativeTime moment={since} />
              </Text>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
