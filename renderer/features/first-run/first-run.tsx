import { FileCheck, FileText, FlaskConical, FolderOpen, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ConfigOrigin } from '#shared/config';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { toast } from '../../stores/toasts';
import { ActionButton } from '../../ui/button';
import { CodeBlock } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { Stack, Text } from '../../ui/layout';
import { Logo } from '../../ui/logo';
import { Card, PageBody } from '../../ui/page';
import { ProblemList } from '../config-status/problems';
import styles from './first-run.module.css';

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
          <Way
            icon={FileCheck}
            title={t('firstRun:hermes.title')}
            action={
              <ActionButton variant="primary" action={() => switchTo(offeredHermes)}>
                {t('firstRun:hermes.action')}
              </ActionButton>
            }
          >
            <Text mono>{offeredHermes}</Text>
          </Way>
        )}
        <Way
          icon={FlaskConical}
          title={t('firstRun:samples.title')}
          action={
            <ActionButton
              variant={offeredHermes === null ? 'primary' : 'default'}
              action={() => perform('config.useSamples', { on: true })}
            >
              {t('firstRun:samples.action')}
            </ActionButton>
          }
        >
          {t('firstRun:samples.text')}
        </Way>
        <Way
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
        </Way>
        {canChoose && (
          <Way
            icon={FolderOpen}
            title={t('firstRun:choose.title')}
            action={<ActionButton action={choose}>{t('firstRun:choose.action')}</ActionButton>}
          >
            {t('firstRun:choose.text')}
          </Way>
        )}
      </ul>
    </PageBody>
  );
}

interface WayProps {
  icon: LucideIcon;
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** One way to get a first server. */
function Way({ icon: Icon, title, action, children }: WayProps): ReactNode {
  return (
    <li className={styles.way}>
      <span className={styles.icon}>
        <Icon />
      </span>
      <Stack gap={2}>
        <h2>{title}</h2>
        {children}
      </Stack>
      {action}
    </li>
  );
}
