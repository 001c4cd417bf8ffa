import { ServerOff, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { conditionOf } from '#shared/health';
import { keysOf } from '#shared/keys-of';
import type { ServerTab } from '#shared/routes';
import { controlsOf } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { useServer } from '../../stores/host';
import { useT } from '../../stores/language';
import { navigate, openServer } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { Page } from '../../ui/page';
import { Boundary, Empty } from '../../ui/states';
import { Tabs } from '../../ui/tabs';
import { printable } from '../../ui/text';
import { CONTROLS } from '../servers/actions';
import { BackToServers } from '../servers/back-button';
import { BREAKER_TONES, StateIndicator } from '../servers/indicators';
import { LifespanHint } from '../servers/lifespan-hint';
import { ServerMenu } from '../servers/server-menu';
import { ServerSwitch } from '../switches/server-switch';
import { SERVER_TABS } from './tabs';
import { TestConnection } from './test-connection';

export function ServerPage({ name, tab }: { name: string; tab: ServerTab }): ReactNode {
  const t = useT();
  const server = useServer(name);
  const title = printable(serverTitle(name));
  if (!server)
    return (
      <Page title={title}>
        <Empty icon={ServerOff} title={t('server:gone')}>
          <Button onClick={() => navigate({ page: 'servers' })}>{t('server:back')}</Button>
        </Empty>
      </Page>
    );

  const { breaker, transport } = server;
  const { Content } = SERVER_TABS[tab];
  const [control, ...lesserControls] = controlsOf(server);
  return (
    <Page
      title={title}
      before={<BackToServers />}
      summary={
        <>
          <StateIndicator state={conditionOf(server).status.state} isInstalling={server.isInstalling} />
          <LifespanHint server={server} />
          {breaker.state !== 'closed' && (
            <Badge tone={BREAKER_TONES[breaker.state]} icon={ZapOff}>
              {t(`server:breaker.is.${breaker.state}`)}
            </Badge>
          )}
        </>
      }
      actions={
        <>
          {transport !== null && (
            <>
              {tab !== 'settings' && <TestConnection name={name} />}
              {control && (
                <ActionButton icon={CONTROLS[control].icon} action={() => CONTROLS[control].run(name)}>
                  {t(`servers:${control}`)}
                </ActionButton>
              )}
              {/* Last, so that it stays under the pointer when Restart comes and goes. */}
              <ServerSwitch server={server} />
            </>
          )}
          <ServerMenu name={name} controls={lesserControls} />
        </>
      }
    >
      <Tabs
        label={title}
        value={tab}
        options={keysOf(SERVER_TABS).map((value) => ({ value, label: t(SERVER_TABS[value].title) }))}
        onChange={(next) => openServer(name, next)}
      >
        <Boundary>
          <Content server={server} />
        </Boundary>
      </Tabs>
    </Page>
  );
}
