import { FolderGit2, ShieldAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { conditionOf, healthIn, inTrouble, worstBreaker } from '#shared/health';
import { keysOf } from '#shared/keys-of';
import { controlsOf, type ServerView } from '#shared/server';
import { folderName, serverTitle } from '#shared/server-id';
import { COST_COLUMNS, type CostColumn } from '#shared/usage';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Text } from '../../ui/layout';
import { MenuItem } from '../../ui/menu';
import { SortButton, type Sort } from '../../ui/sort-button';
import { printable } from '../../ui/text';
import { HeldCallout } from '../approvals/held-marks';
import { MissingScopesBadge } from '../auth/sign-in-actions';
import { useProblemsOf } from '../config-status/problems';
import { BlockedCallout, hasBlockedHost, SandboxMark } from '../sandbox/sandbox-offers';
import { SERVER_TABS } from '../server/tabs';
import { ServerSwitch, switchServer } from '../switches/server-switch';
import { VersionMark } from '../updates/version-mark';
import { CostCells, type Costs } from './costs';
import { BreakerMark, hasNews, StateIndicator } from './indicators';
import { LifespanHint } from './lifespan-hint';
import { ServerMenu } from './server-menu';
import styles from './server-row.module.css';
import { SharedCallout } from './shared-callout';
import { Trouble } from './trouble';

/** The server's Overview has the rest. */
const MOST_NOTES = 2;

interface ServerColumnsProps {
  sort: Sort<CostColumn>;
  onSort: (sort: Sort<CostColumn>) => void;
}

export function ServerColumns(sorting: ServerColumnsProps): ReactNode {
  const t = useT();
  return (
    <div className={styles.columns}>
      <span>{t('servers:column.server')}</span>
      <span>{t('servers:column.state')}</span>
      {COST_COLUMNS.map((column) => (
        <SortButton key={column} column={column} about={t(`servers:about.${column}`)} {...sorting}>
          {t(`servers:column.${column}`)}
        </SortButton>
      ))}
    </div>
  );
}

export const ServerRow = memo(function ServerRow({
  server,
  ...costs
}: Costs & { server: ServerView }): ReactNode {
  const t = useT();
  const { name, label, project, scope, transport, target, tools, notes } = server;
  const problems = useProblemsOf(server).filter(({ severity }) => severity === 'warning');
  const breaker = worstBreaker(server);
  const isStopped = ['off', 'down'].includes(healthIn(server));
  return (
    <article className={styles.server} aria-label={serverTitle(name)}>
      <div className={styles.row}>
        <div>
          <div className={styles.title}>
            <button type="button" className={styles.name} title={name} onClick={() => openServer(name)}>
              {printable(label)}
            </button>
            <VersionMark server={server} />
            {project !== null && <Badge icon={FolderGit2}>{printable(folderName(project))}</Badge>}
            {problems.length > 0 && (
              <Badge tone="warning">{t('shell:problems.count', { count: problems.length })}</Badge>
            )}
            <SandboxMark server={server} />
            <MissingScopesBadge server={server} />
            {tools.findings > 0 && (
              <Badge tone="warning" icon={ShieldAlert}>
                {t('tools:findings', { count: tools.findings })}
              </Badge>
            )}
          </div>
          <div className={styles.target}>
            {[
              scope !== 'machine' && t(`servers:scope.${scope}`),
              transport && t(`servers:transport.${server.connection?.transport ?? transport}`),
              target,
            ]
              .filter(Boolean)
              .join(' · ')}
          </div>
        </div>
        <div className={styles.state} role="group" aria-label={t('servers:column.state')}>
          <StateIndicator state={conditionOf(server).status.state} isInstalling={server.isInstalling} />
          {!isStopped && hasNews(breaker) ? <BreakerMark {...breaker} /> : <LifespanHint server={server} />}
        </div>
        <CostCells server={server} {...costs} />
        <div className={styles.controls}>
          {transport !== null && <ServerSwitch server={server} />}
          <RowMenu server={server} />
        </div>
      </div>
      {notes.length > 0 && (
        <p className={styles.below}>
          <Text small tone="warning">
            {notes
              .slice(0, MOST_NOTES)
              .map((note) => t(note))
              .join(' ')}{' '}
            {notes.length > MOST_NOTES && t('common:andMore', { count: notes.length - MOST_NOTES })}
          </Text>
        </p>
      )}
      {server.offInHermes && (
        <div className={styles.below}>
          <Callout
            actions={
              <Button small onClick={() => void switchServer(name, false)}>
                {t('servers:offHereToo')}
              </Button>
            }
          >
            {t(server.offInHermes)}
          </Callout>
        </div>
      )}
      {tools.held > 0 && (
        <div className={styles.below}>
          <HeldCallout server={server} />
        </div>
      )}
      {hasBlockedHost(server) && (
        <div className={styles.below}>
          <BlockedCallout server={server} />
        </div>
      )}
      {server.sharedBy.length > 0 && (
        <div className={styles.below}>
          <SharedCallout server={server} />
        </div>
      )}
      {inTrouble(server) && (
        <div className={styles.below}>
          <Trouble server={server} />
        </div>
      )}
    </article>
  );
});

function RowMenu({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name } = server;
  return (
    <ServerMenu name={name} controls={controlsOf(server)}>
      {keysOf(SERVER_TABS).map((tab) => (
        <MenuItem key={tab} icon={SERVER_TABS[tab].icon} onSelect={() => openServer(name, tab)}>
          {t(SERVER_TABS[tab].title)}
        </MenuItem>
      ))}
    </ServerMenu>
  );
}
