import type { ReactNode } from 'react';
import { conditionOf } from '#shared/health';
import { failureOf, type ServerView } from '#shared/server';
import { useT } from '../../../stores/language';
import { openConfigLine } from '../../../stores/navigation';
import { Callout } from '../../../ui/callout';
import { Columns, Stack } from '../../../ui/layout';
import { Card, PageBody } from '../../../ui/page';
import { CallCharts } from '../../activity/call-charts';
import { AlwaysAllowedCard } from '../../approvals/always-allowed-card';
import { HeldCallout } from '../../approvals/held-marks';
import { LoosenedChecks } from '../../auth/loosened-checks';
import { isSignedOut } from '../../auth/sign-in-actions';
import { SignInCard } from '../../auth/sign-in-card';
import { ProblemList, useProblemsOf } from '../../config-status/problems';
import { AllowedAdvisories } from '../../fixes/allowed-advisories';
import { SandboxCard } from '../../sandbox/sandbox-card';
import { BlockedCallout, hasBlockedHost } from '../../sandbox/sandbox-offers';
import { Trouble } from '../../servers/trouble';
import { PackageCard } from '../../updates/package-card';
import { BreakerCard } from './breaker-card';
import { ConnectionCard } from './connection-card';
import { DescriptionCards } from './description-cards';
import { IdleCallout } from './idle-callout';
import { InstancesCard } from './instances-card';
import { TimelineCard } from './timeline-card';

const MOST_NOTES = 20;

export function OverviewTab({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { notes, status } = server;
  const problems = useProblemsOf(server);
  return (
    <PageBody>
      {failureOf(conditionOf(server).status) && !isSignedOut(server) && <Trouble server={server} />}
      {hasBlockedHost(server) && <BlockedCallout server={server} />}
      <AllowedAdvisories server={server} />
      {server.tools.held > 0 && <HeldCallout server={server} />}
      {status.state === 'disabled' && <Callout>{t('server:disabled')}</Callout>}
      {status.state === 'idle' && server.scope === 'machine' && <IdleCallout lifespan={server.lifespan} />}
      {notes.length > 0 && (
        <Callout tone="warning">
          {notes.slice(0, MOST_NOTES).map((note, index) => (
            <p key={index}>{t(note)}</p>
          ))}
          {notes.length > MOST_NOTES && t('common:andMore', { count: notes.length - MOST_NOTES })}
        </Callout>
      )}
      {problems.length > 0 && (
        <Card title={t('shell:problems.title')}>
          <ProblemList problems={problems} onLine={server.project === null ? openConfigLine : undefined} />
        </Card>
      )}
      <LoosenedChecks server={server} />
      <SignInCard server={server} />
      <InstancesCard server={server} />
      <CallCharts server={server} />
      <SandboxCard server={server} />
      <Columns>
        <Stack>
          <ConnectionCard server={server} />
          <AlwaysAllowedCard server={server} />
        </Stack>
        <Stack>
          <PackageCard server={server} />
          <BreakerCard server={server} />
          <TimelineCard name={server.name} />
        </Stack>
      </Columns>
      <DescriptionCards server={server} />
    </PageBody>
  );
}
