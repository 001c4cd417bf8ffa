import { Gauge } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { useServers, useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Callout } from '../../ui/callout';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Page, PageBody, Split } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { Empty } from '../../ui/states';
import { AddButtons } from '../add-server/dialogs';
import { LimitsCard } from './limits-card';
import { ChooseModelButton, ModelName } from './model-name';
import { whyNoModel } from './no-model';
import { RecentRequests } from './recent-requests';
import styles from './sampling.module.css';
import { UsageCard, WindowMeter } from './usage-card';

const nameOf = ({ name }: ServerView): string => name;
const isOff = ({ status }: ServerView): boolean => status.state === 'disabled';

export function SamplingPage(): ReactNode {
  const t = useT();
  const model = useSlice('model');
  const servers = useServers()
    .filter(({ transport }) => transport !== null)
    .sort((a, b) => Number(isOff(a)) - Number(isOff(b)));
  // The page opens on the server that samples most right now, which is the one a notification is about.
  const [picked, setPicked] = useState(
    () =>
      servers.toSorted(
        ({ sampling: a }, { sampling: b }) => b.used - a.used || b.tokens_today - a.tokens_today,
      )[0]?.name,
  );
  const selected = servers.find(({ name }) => name === picked) ?? servers[0];

  return (
    <Page title={t('meters:title')} summary={<ModelName />}>
      {model.source === 'none' && (
        <Callout banner title={t(whyNoModel(model))} actions={<ChooseModelButton small />}>
          {t('meters:noModel')}
        </Callout>
      )}
      {selected ? (
        <Split
          list={
            <PickList
              label={t('meters:servers')}
              items={servers}
              keyOf={nameOf}
              rowHeight={48}
              selected={selected}
              onPick={({ name }) => setPicked(name)}
            >
              {(server) => <ServerLine server={server} />}
            </PickList>
          }
        >
          <PageBody key={selected.name}>
            <UsageCard server={selected} />
            <LimitsCard server={selected} />
            <RecentRequests server={selected.name} />
          </PageBody>
        </Split>
      ) : (
        <Empty icon={Gauge} title={t('meters:empty.title')} description={t('meters:empty.description')}>
          <AddButtons />
        </Empty>
      )}
    </Page>
  );
}

function ServerLine({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name, sampling } = server;
  const { enabled, used, max_rpm: limit } = sampling;
  return (
    <Stack gap={6}>
      <Row>
        <Text strong truncate>
          {serverTitle(name)}
        </Text>
        <Spacer />
        <span className={styles.figure}>
          {enabled && !isOff(server) ? t('meters:used', { used, limit }) : t('meters:off')}
        </span>
      </Row>
      <div aria-hidden>
        <WindowMeter sampling={sampling} />
      </div>
    </Stack>
  );
}
