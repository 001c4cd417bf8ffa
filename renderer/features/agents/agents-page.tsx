import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { navigate, useRoute } from '../../stores/navigation';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CopyButton } from '../../ui/code-block';
import { Row, Stack, Text } from '../../ui/layout';
import { Page, PageBody } from '../../ui/page';
import { Tabs } from '../../ui/tabs';
import { ProjectList } from '../projects/project-list';
import { awaitsReview } from '../projects/waiting';
import { AddAgent } from './add-agent';
import { AppList } from './app-list';
import { SessionList } from './session-list';

export function AgentsPage(): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const tab = useRoute((route) => (route.page === 'agents' ? route.tab : undefined)) ?? 'agents';
  const untrusted = useSlice('projects').filter(awaitsReview).length;
  const [adding, setAdding] = useState(false);
  const remote = gateway.state === 'listening' ? gateway.remote : undefined;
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
      {remote?.problems.map((problem) => (
        <Callout key={problem.message} banner tone="danger">
          {t(problem)}
        </Callout>
      ))}
      <Tabs
        label={t('agents:title')}
        value={tab}
        onChange={(next) => navigate({ page: 'agents', tab: next })}
        options={[
          { value: 'agents', label: t('agents:title') },
          {
            value: 'projects',
            label: untrusted > 0 ? t('projectsPage:tabWaiting', { untrusted }) : t('projectsPage:title'),
          },
        ]}
      >
        <PageBody>
          {tab === 'projects' ? (
            <ProjectList />
          ) : (
            <Stack gap={24}>
              {remote && remote.urls.length > 0 && <RemoteUrls urls={remote.urls} />}
              <SessionList />
              <AppList />
            </Stack>
          )}
        </PageBody>
      </Tabs>
      {adding && <AddAgent onClose={() => setAdding(false)} />}
    </Page>
  );
}

function RemoteUrls({ urls }: { urls: string[] }): ReactNode {
  const t = useT();
  return (
    <Row wrap>
      <Text tone="neutral">{t('agents:fromElsewhere')}</Text>
      {urls.map((url) => (
        <Row key={url} gap={2}>
          <Text mono small>
            {url}
          </Text>
          <CopyButton text={url} label={t('agents:copyUrl', { url })} />
        </Row>
      ))}
    </Row>
  );
}
