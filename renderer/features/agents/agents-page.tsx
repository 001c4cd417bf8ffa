import { Bot, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CopyButton } from '../../ui/code-block';
import { Stack, Text } from '../../ui/layout';
import { Page, PageBody, Section } from '../../ui/page';
import { Empty } from '../../ui/states';
import { AddAgent } from './add-agent';
import { AgentRow } from './agent-row';
import styles from './agents.module.css';
import { AppList } from './app-list';

export default function AgentsPage(): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const agents = useSlice('agents');
  const [adding, setAdding] = useState(false);
  const address = gateway.state === 'listening' && (
    <>
      <Text mono small truncate>
        {gateway.url}
      </Text>
      <CopyButton text={gateway.url} label={t('agents:copyAddress')} />
    </>
  );
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t('agents:add.title')}
    </Button>
  );

  return (
    <Page title={t('agents:title')} summary={address} actions={add}>
      {gateway.state === 'failed' && (
        <Callout banner tone="danger" title={t('agents:noPort')}>
          {t(gateway.error)}
        </Callout>
      )}
      <PageBody>
        <Stack gap={24}>
          <AppList />
          <Section title={t('agents:access.title')} description={t('agents:access.description')}>
            {agents.length === 0 ? (
              <Empty icon={Bot} title={t('agents:access.none')} description={t('agents:access.noneHint')} />
            ) : (
              <ul className={styles.list}>
                {agents.map((agent) => (
                  <AgentRow key={agent.name} agent={agent} />
                ))}
              </ul>
            )}
          </Section>
        </Stack>
      </PageBody>
      {adding && <AddAgent onClose={() => setAdding(false)} />}
    </Page>
  );
}
