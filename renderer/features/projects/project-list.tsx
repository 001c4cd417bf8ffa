import { FolderGit2, FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ProjectView, Trust } from '#shared/projects';
import { folderName, serverId } from '#shared/server-id';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { perform } from '../../stores/perform';
import { Badge } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { Fact, Facts, Row, Stack, Text } from '../../ui/layout';
import { Section } from '../../ui/page';
import { Empty } from '../../ui/states';
import { printable } from '../../ui/text';
import type { Tone } from '../../ui/tone';
import styles from '../agents/agents.module.css';
import { runningApps } from '../agents/running-apps';
import { ProblemList } from '../config-status/problems';
import { TrustDialog } from './trust-dialog';
import { lacksTrust } from './waiting';

const TONES: Record<Trust, Tone> = {
  none: 'neutral',
  untrusted: 'accent',
  trusted: 'success',
  changed: 'warning',
};

function ProjectRow({ project, onReview }: { project: ProjectView; onReview: () => void }): ReactNode {
  const t = useT();
  const { path, trust, inheritedFrom, servers, problems } = project;
  const name = printable(folderName(path));
  const known = useSlice('serverNames');
  const agents = runningApps(useSlice('sessions')).filter((app) => app.project === path);
  const untrust = (): Promise<void> =>
    perform('projects.untrust', { folder: path }, { text: 'projectsPage:untrusted', values: { name } });
  return (
    <li>
      <article className={styles.row} aria-label={name}>
        <div className={styles.line}>
          <Stack gap={2}>
            <Row>
              <Text strong truncate>
                {name}
              </Text>
              {trust !== 'none' && <Badge tone={TONES[trust]}>{t(`projectsPage:trust.${trust}`)}</Badge>}
            </Row>
            <Text small mono truncate tone="neutral">
              {printable(path)}
            </Text>
          </Stack>
          <Row>
            {trust !== 'none' && <Button onClick={onReview}>{t('projectsPage:review.action')}</Button>}
            {(trust === 'trusted' || trust === 'changed') && (
              <ActionButton action={untrust}>{t('projectsPage:untrust')}</ActionButton>
            )}
          </Row>
        </div>
        <Facts>
          <Fact label={t('projectsPage:sessions.title')}>
            {printable(agents.map(({ agent }) => agent).join(', ')) || t('projectsPage:sessions.none')}
          </Fact>
          {servers.length > 0 && (
            <Fact label={t('projectsPage:ownServers')}>
              <Row wrap gap={6}>
                {servers.map((server) =>
                  known.includes(serverId(server, path)) ? (
                    <Button key={server} small onClick={() => openServer(serverId(server, path))}>
                      {printable(server)}
                    </Button>
                  ) : (
                    <Badge key={server}>{printable(server)}</Badge>
                  ),
                )}
                {lacksTrust(project) && <Text tone="neutral">{t('projectsPage:notRunning')}</Text>}
              </Row>
            </Fact>
          )}
          {inheritedFrom && <Fact label={t('projectsPage:inherited')}>{printable(inheritedFrom)}</Fact>}
        </Facts>
        {problems.length > 0 && <ProblemList problems={problems} />}
      </article>
    </li>
  );
}

export function ProjectList(): ReactNode {
  const t = useT();
  const projects = useSlice('projects');
  const [reviewed, setReviewed] = useState<string | null>(null);
  const pick = async (): Promise<void> => setReviewed(await client.call('desktop.chooseFolder', {}));
  return (
    <Section
      title={t('projectsPage:title')}
      description={t('projectsPage:description')}
      actions={
        <ActionButton icon={FolderOpen} action={pick}>
          {t('projectsPage:review.other')}
        </ActionButton>
      }
    >
      {projects.length === 0 ? (
        <Empty icon={FolderGit2} title={t('projectsPage:none')} description={t('projectsPage:noneHint')} />
      ) : (
        <ul className={styles.list}>
          {projects.map((project) => (
            <ProjectRow key={project.path} project={project} onReview={() => setReviewed(project.path)} />
          ))}
        </ul>
      )}
      {reviewed !== null && <TrustDialog folder={reviewed} onClose={() => setReviewed(null)} />}
    </Section>
  );
}
