import type { ReactNode } from 'react';
import { failureOf, type InstanceView, type ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../../stores/language';
import { perform } from '../../../stores/perform';
import { ActionButton } from '../../../ui/button';
import { Text } from '../../../ui/layout';
import { Card } from '../../../ui/page';
import { ServerMemory } from '../../activity/server-memory';
import { FolderLabel } from '../../projects/folder-label';
import { BreakerMark, hasNews, StateIndicator } from '../../servers/indicators';
import styles from './overview.module.css';

const COLUMNS = ['folder', 'state', 'process', 'memory', 'breaker'] as const;

function InstanceRow({ server, instance }: { server: ServerView; instance: InstanceView }): ReactNode {
  const t = useT();
  const { id, project, folder, agent, status, pid, breaker } = instance;
  const failure = failureOf(status);
  return (
    <tbody>
      <tr>
        <td>
          <FolderLabel project={project} folder={folder} />
        </td>
        <td>
          <StateIndicator state={status.state} />
          {agent !== null && (
            <div>
              <Text small tone="neutral">
                {t('server:instances.for', { agent })}
              </Text>
            </div>
          )}
        </td>
        <td>{pid ?? <Text tone="neutral">–</Text>}</td>
        <td>
          <ServerMemory server={server} instance={instance} />
        </td>
        <td>{hasNews(breaker) ? <BreakerMark {...breaker} /> : <Text tone="neutral">–</Text>}</td>
        <td>
          <ActionButton
            small
            aria-label={t('server:instances.stopOne', { name: serverTitle(server.name, project) })}
            action={() => perform('servers.stopInstance', { name: server.name, id })}
          >
            {t('server:instances.stop')}
          </ActionButton>
        </td>
      </tr>
      {failure && (
        <tr>
          <td colSpan={COLUMNS.length + 1}>
            <Text small tone="danger">
              {t(failure.summary)}
            </Text>
          </td>
        </tr>
      )}
    </tbody>
  );
}

/** The running copies of a project or session server. The rest of the Overview describes a machine-wide one. */
export function InstancesCard({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { scope, instances, status } = server;
  if (scope === 'machine' || status.state === 'disabled') return null;
  return (
    <Card title={t('server:instances.title')} description={t(`server:instances.about.${scope}`)}>
      {instances.length === 0 ? (
        <Text tone="neutral">{t('server:instances.none')}</Text>
      ) : (
        <table className={styles.instances}>
          <thead>
            <tr>
              {COLUMNS.map((column) => (
                <th key={column}>{t(`server:instances.column.${column}`)}</th>
              ))}
              <td />
            </tr>
          </thead>
          {instances.map((instance) => (
            <InstanceRow key={instance.id} server={server} instance={instance} />
          ))}
        </table>
      )}
    </Card>
  );
}
