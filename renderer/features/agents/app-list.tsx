import { Bot, RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentView } from '#shared/agents';
import type { AppView } from '#shared/connect';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { Badge } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Disclosure } from '../../ui/disclosure';
import { Row, Stack, Text } from '../../ui/layout';
import { Section } from '../../ui/page';
import { Empty, ErrorState, Loading } from '../../ui/states';
import { AgentRights } from './agent-access';
import styles from './agents.module.css';
import { ConnectDialog, type Intent } from './connect-dialog';

type Choose = (app: AppView, intent: Intent) => void;

function AppConnection({ app, choose }: { app: AppView; choose: Choose }): ReactNode {
  const t = useT();
  const { id, name, path, installed, state, reasons, ownServers, movedServers, problem } = app;
  const button = (intent: Intent, label: string): ReactNode => (
    <Button onClick={() => choose(app, intent)}>{label}</Button>
  );
  return (
    <>
      <div className={styles.line}>
        <Stack gap={2}>
          <Row wrap>
            <Text strong>{name}</Text>
            {state !== 'apart' && !installed && <Badge>{t('agents:apps.notInstalled')}</Badge>}
            {(state === 'stale' || (state === 'connected' && installed && !problem)) && (
              <Badge tone={state === 'stale' ? 'warning' : 'success'}>{t(`agents:apps.${state}`)}</Badge>
            )}
            {movedServers > 0 && <Badge>{t('agents:apps.moved', { count: movedServers })}</Badge>}
            {ownServers > 0 && <Badge>{t('agents:apps.own', { count: ownServers })}</Badge>}
          </Row>
          <Text small mono truncate tone="neutral">
            {path}
          </Text>
        </Stack>
        {!problem && (
          <Row>
            {state === 'stale' && button('repair', t('agents:apps.repair'))}
            {state === 'connected' && ownServers > 0 && button('move', t('agents:apps.move'))}
            {state === 'apart'
              ? button('connect', t('agents:apps.connect'))
              : button('disconnect', t('agents:apps.disconnect'))}
          </Row>
        )}
      </div>
      {problem && (
        <Callout tone="danger">
          {problem.line === null
            ? t(problem)
            : t('agents:apps.doesNotParse', { line: problem.line, reason: t(problem) })}
        </Callout>
      )}
      {state === 'stale' && <Callout tone="warning">{reasons.map((reason) => t(reason)).join(' ')}</Callout>}
      {state !== 'apart' && !installed && <Callout>{t('agents:apps.notInstalledHint', { name })}</Callout>}
      {id === 'hermes' && state === 'apart' && ownServers > 0 && (
        <Callout tone="accent">{t('agents:apps.hermesCopies')}</Callout>
      )}
    </>
  );
}

/** An app that Connect knows has the agent that is named by its id. Any other agent has a row of its own. */
function Apps({ apps, choose }: { apps: AppView[]; choose: Choose }): ReactNode {
  const t = useT();
  const agents = useSlice('agents');
  const agentOf = ({ id }: AppView): AgentView | undefined => agents.find(({ name }) => name === id);
  const row = (name: string, app?: AppView, agent?: AgentView): ReactNode => (
    <li key={app?.id ?? name}>
      <article className={styles.row} aria-label={name}>
        {app && <AppConnection app={app} choose={choose} />}
        {agent && <AgentRights agent={agent} isNamed={!app} />}
      </article>
    </li>
  );
  const found = apps.filter((app) => app.installed || app.state !== 'apart' || agentOf(app));
  const others = apps.filter((app) => !found.includes(app));
  const rows = [
    ...found.map((app) => row(app.name, app, agentOf(app))),
    ...agents
      .filter(({ name }) => !apps.some(({ id }) => id === name))
      .map((agent) => row(agent.name, undefined, agent)),
  ];
  return (
    <>
      {rows.length > 0 ? (
        <ul className={styles.list}>{rows}</ul>
      ) : (
        <Empty icon={Bot} title={t('agents:access.none')} description={t('agents:access.noneHint')} />
      )}
      {others.length > 0 && (
        <Disclosure label={t('agents:apps.others', { count: others.length })}>
          <ul className={styles.list}>{others.map((app) => row(app.name, app))}</ul>
        </Disclosure>
      )}
    </>
  );
}

export function AppList(): ReactNode {
  const t = useT();
  // A command that connects an app also changes its agent, and a new port makes entries stale.
  const wiring = useSlice('agents').map(({ revision, servers }) => [revision, servers]);
  const apps = useQuery('apps.list', {}, JSON.stringify([wiring, useSlice('gateway')]));
  const [chosen, setChosen] = useState<{ app: AppView; intent: Intent } | null>(null);
  const close = (): void => {
    setChosen(null);
    apps.reload();
  };
  return (
    <Section
      title={t('agents:apps.title')}
      description={t('agents:apps.description')}
      actions={<IconButton icon={RefreshCw} label={t('agents:apps.lookAgain')} onClick={apps.reload} />}
    >
      {apps.state === 'failed' && <ErrorState error={apps.error} onRetry={apps.reload} />}
      {apps.state === 'loading' ? (
        <Loading />
      ) : (
        <Apps
          apps={apps.state === 'ready' ? apps.data : []}
          choose={(app, intent) => setChosen({ app, intent })}
        />
      )}
      {chosen && <ConnectDialog {...chosen} onClose={close} />}
    </Section>
  );
}
