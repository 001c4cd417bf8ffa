import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Stack } from '../../ui/layout';
import styles from './first-run.module.css';

interface WayProps {
  icon: LucideIcon;
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** One way to get a first server. */
export function WayToStart({ icon: Icon, title, action, children }: WayProps): ReactNode {
  return (
    <li className={styles.way}>
      <span className={styles.icon}>
        <Icon />
      </span>
      <Stack gap={2}>
        <h2>{title}</h2>
        {children}
      </Stack>
      <div className={styles.actions}>{action}</div>
    </li>
  );
}
