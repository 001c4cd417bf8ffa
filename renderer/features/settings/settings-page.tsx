import type { ReactNode } from 'react';
import { settingsSchema } from '#shared/settings';
import { useSlice } from '../../stores/host';
import { sentenceOf, useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useAction } from '../../stores/use-action';
import { Field, Select, Switch } from '../../ui/field';
import { Fact, Facts, Text } from '../../ui/layout';
import { Card, Page, PageBody } from '../../ui/page';
import { HistorySettings } from '../activity/history-settings';
import { ModelSettings } from '../sampling/model-settings';
import { ConfigFileCard } from './config-file-card';
import { GatewayCard } from './gateway-card';
import { RegistryCard } from './registry-card';
import { RemoteCard } from './remote-card';
import { SecretsCard } from './secrets-card';
import { TokenStoreCard } from './token-store-card';

export function SettingsPage(): ReactNode {
  const t = useT();
  return (
    <Page title={t('settings:title')}>
      <PageBody narrow>
        <GeneralCard />
        <ConfigFileCard />
        <GatewayCard />
        <RemoteCard />
        <RegistryCard />
        <ModelSettings />
        <SecretsCard />
        <TokenStoreCard />
        <HistorySettings />
        <AboutCard />
      </PageBody>
    </Page>
  );
}

function GeneralCard(): ReactNode {
  const t = useT();
  const settings = useSlice('settings');
  const { theme, language } = settingsSchema.shape;
  return (
    <Card title={t('settings:general')}>
      <Field inline label={t('settings:theme')}>
        <Select
          options={theme.options.map((value) => ({ value, label: t(`common:theme.${value}`) }))}
          value={settings.theme}
          onChange={(value) => void perform('settings.update', { theme: value })}
        />
      </Field>
      <Field inline label={t('settings:language')}>
        <Select
          options={language.options.map((value) => ({ value, label: t(`common:language.${value}`) }))}
          value={settings.language}
          onChange={(value) => void perform('settings.update', { language: value })}
        />
      </Field>
      <StartAtLogin />
      <Field inline label={t('updates:setting')} hint={t('updates:settingHint')}>
        <Switch
          checked={settings.checkForUpdates}
          onChange={(on) => void perform('settings.update', { checkForUpdates: on })}
        />
      </Field>
    </Card>
  );
}

function StartAtLogin(): ReactNode {
  const t = useT();
  const { startAtLogin } = useSlice('settings');
  const { status, run } = useAction('settings.update');
  return (
    <Field
      inline
      label={t('settings:startAtLogin')}
      hint={t('settings:startAtLoginHint')}
      error={status.state === 'failed' ? t(sentenceOf(status.error)) : undefined}
    >
      <Switch checked={startAtLogin} onChange={(on) => void run({ startAtLogin: on })} />
    </Field>
  );
}

function AboutCard(): ReactNode {
  const t = useT();
  const { version, home } = useSlice('host');
  return (
    <Card title={t('settings:about.title')}>
      <Facts>
        <Fact label={t('settings:about.version')}>{version}</Fact>
        <Fact label={t('settings:about.home')}>
          <Text mono>{home}</Text>
        </Fact>
      </Facts>
    </Card>
  );
}
