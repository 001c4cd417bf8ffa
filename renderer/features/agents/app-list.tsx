import { RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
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
import { Loaded } from '../../ui/states';
import styles from './agents.module.css';
import { ConnectDialog, type Intent } from './connect-dialog';

type Choose = (app: AppView, intent: Intent) => void;

function AppRow({ app, choose }: { app: AppView; choose: Choose }): ReactNode {
  const t = useT();
  const { id, name, path, installed, state, reasons, ownServers, movedServers, problem } = app;
  const button = (intent: Intent, label: string): ReactNode => (
    <Button onClick={() => choose(app, intent)}>{label}</Button>
  );
  return (
    <li>
      <article className={styles.row} aria-label={name}>
        <div className={styles.line}>
          <Stack gap={2}>
            <Row wrap>
              <Text strong>{name}</Text>
              {state !== 'apart' && !installed && <Badge>{t('agents:apps.notInstalled')}</Badge>}
              {(state === 'stale' || (state === 'connected' && installed)) && (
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
        {state === 'stale' && (
          <Callout tone="warning">{reasons.map((reason) => t(reason)).join(' ')}</Callout>
        )}
        {id === 'hermes' && state === 'apart' && ownServers > 0 && (
          <Callout tone="accent">{t('agents:apps.hermesCopies')}</Callout>
        )}
      </article>
    </li>
  );
}

function Apps({ apps, choose }: { apps: AppView[]; choose: Choose }): ReactNode {
  const t = useT();
  const list = (some: AppView[]): ReactNode => (
    <ul className={styles.list}>
      {some.map((app) => (
        <AppRow key={app.id} app={app} choose={choose} />
      ))}
    </ul>
  );
  const found = apps.filter(({ installed, state }) => installed || state !== 'apart');
  const others = apps.filter((app) => !found.includes(app));
  return (
    <>
      {found.length > 0 ? list(found) : <Callout>{t('agents:apps.none')}</Callout>}
      {others.length > 0 && (
        <Disclosure label={t('agents:apps.others', { count: others.length })}>{list(others)}</Disclosure>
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
      <Loaded query={apps}>
        {(all) => <Apps apps={all} choose={(app, intent) => setChosen({ app, intent })} />}
      </Loaded>
      {chosen && <ConnectDialog {...chosen} onClose={close} />}
    </Section>
  );
}
