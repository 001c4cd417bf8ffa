import type { ReactNode } from 'react';
import type { ProjectView } from '#shared/projects';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';

export const lacksTrust = ({ trust }: ProjectView): boolean => trust === 'untrusted' || trust === 'changed';

export const awaitsReview = (project: ProjectView): boolean => lacksTrust(project) && !project.isDeclined;

/** Counts the projects in which an agent works without the project's own servers. */
export function WaitingBadge(): ReactNode {
  const t = useT();
  const count = useSlice('projects').filter(
    (project) => awaitsReview(project) && project.sessions > 0 && project.servers.length > 0,
  ).length;
  if (count === 0) return null;
  return (
    <span role="img" aria-label={t('projectsPage:waiting', { count })}>
      <Badge tone="accent">{count}</Badge>
    </span>
  );
}
