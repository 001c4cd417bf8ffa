import { Compass, FileCheck, FileText, FlaskConical, FolderOpen, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ConfigOrigin } from '#shared/config';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { toast } from '../../stores/toasts';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { CodeBlock } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { Text } from '../../ui/layout';
import { Logo } from '../../ui/logo';
import { Card, PageBody } from '../../ui/page';
import { isNew } from '../add-server/choices';
import { openAddServer, openImport } from '../add-server/dialogs';
import { ProblemList } from '../config-status/problems';
import { DiscoverButton } from '../discover/discover-button';
import styles from './first-run.module.css';
import { FoundServers } from './found-servers';
import { WayToStart } from './way';

/** The other origins outrank a file chosen here, so choosing one would change nothing. */
const REPLACEABLE: ConfigOrigin[] = ['settings', 'hermes', 'talaria'];

const EXAMPLE = `mcp_servers:
  memory:
    command: npx
    args: ["-y", "@modelcontextprotocol/server-memory"]
  remote:
    url: https://example.com/mcp`;

/** What the Servers page shows while the config names no server. */
export function FirstRun(): ReactNode {
  const t = useT();
  const { path, origin, exists, parses, problems, hermesPath } = useSlice('config');
  const { configPath: chosenBefore } = useSlice('settings');
  const canChoose = REPLACEABLE.includes(origin);
  const offeredHermes = canChoose ? hermesPath : null;
  const apps = useQuery('import.read', { from: 'apps' }, path);
  const found = apps.state === 'ready' && apps.data.drafts.some(isNew) ? apps.data : null;

  const switchTo = (configPath: string): Promise<void> =>
    client.call('settings.update', { configPath }).then(() =>
      toast({
        text: 'firstRun:switched',
        values: { path: configPath },
        action: {
          label: 'common:undo',
          run: () => void perform('settings.update', { configPath: chosenBefore }),
        },
      }),
    );
  const choose = async (): Promise<void> => {
    const chosen = await client.call('desktop.chooseFile', {});
    if (chosen !== null) await switchTo(chosen);
  };

  return (
    <PageBody narrow>
      <div className={styles.welcome}>
        <Logo size={52} />
        <h1>{t('firstRun:title')}</h1>
        <p>{t('firstRun:lead')}</p>
      </div>
      {parses && problems.length > 0 && (
        <Card title={t('shell:problems.title')}>
          <ProblemList problems={problems} />
        </Card>
      )}
      <ul className={styles.ways}>
        {offeredHermes !== null && (
          <WayToStart
            icon={FileCheck}
            title={t('firstRun:hermes.title')}
            action={
              <ActionButton variant="primary" action={() => switchTo(offeredHermes)}>
                {t('firstRun:hermes.action')}
              </ActionButton>
            }
          >
            <Text mono>{offeredHermes}</Text>
          </WayToStart>
        )}
        {found && <FoundServers preview={found} primary={offeredHermes === null} />}
        <WayToStart
          icon={Plus}
          title={t('addServer:title')}
          action={
            <>
              {!found && <Button onClick={openImport}>{t('addServer:import.open')}</Button>}
              <Button
                variant={found || offeredHermes !== null ? 'default' : 'primary'}
                onClick={openAddServer}
              >
                {t('addServer:open')}
              </Button>
            </>
          }
        >
          {t('firstRun:add')}
        </WayToStart>
        <WayToStart icon={Compass} title={t('discover:way')} action={<DiscoverButton />}>
          {t('discover:offer')}
        </WayToStart>
        <WayToStart
          icon={FlaskConical}
          title={t('firstRun:samples.title')}
          action={
            <ActionButton action={() => perform('config.useSamples', { on: true })}>
              {t('firstRun:samples.action')}
            </ActionButton>
          }
        >
          {t('firstRun:samples.text')}
        </WayToStart>
        <WayToStart
          icon={FileText}
          title={t('firstRun:own.title')}
          action={
            <ActionButton action={() => perform('desktop.openConfig', {})}>
              {t(exists ? 'shell:openConfig' : 'firstRun:own.openFolder')}
            </ActionButton>
          }
        >
          {t(exists ? 'firstRun:own.text' : 'firstRun:own.missing')}
          <Text mono>{path}</Text>
          <Text small>{t(`shell:origin.${origin}`)}</Text>
          <Disclosure label={t('firstRun:own.example')}>
            <CodeBlock label={t('firstRun:own.example')} text={EXAMPLE} />
          </Disclosure>
        </WayToStart>
        {canChoose && (
          <WayToStart
            icon={FolderOpen}
            title={t('firstRun:choose.title')}
            action={<ActionButton action={choose}>{t('firstRun:choose.action')}</ActionButton>}
          >
            {t('firstRun:choose.text')}
          </WayToStart>
        )}
      </ul>
    </PageBody>
  );
}
