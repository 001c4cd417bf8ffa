import type { ReactNode } from 'react';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';

export function ConfigFileCard(): ReactNode {
  const t = useT();
  const { path, origin, otherProfile } = useSlice('config');
  const { configPath: chosen, hermesConfig } = useSlice('settings');

  const pick = (configPath: string | null): Promise<void> =>
    perform(
      'settings.update',
      { configPath },
      {
        text: configPath === null ? 'settings:file.forgotten' : 'settings:file.chosen',
        values: { path: configPath ?? '' },
        action: { label: 'common:undo', run: () => void perform('settings.update', { configPath: chosen }) },
      },
    );
  const choose = async (): Promise<void> => {
    const picked = await client.call('desktop.chooseFile', {});
    if (picked !== null) await pick(picked);
  };
  const follow = (profile: string): Promise<void> =>
    perform(
      'settings.update',
      { hermesConfig: profile },
      {
        text: 'settings:file.chosen',
        values: { path: profile },
        action: { label: 'common:undo', run: () => void perform('settings.update', { hermesConfig }) },
      },
    );
  const actions = (
    <>
      {chosen !== null && (
        <ActionButton variant="ghost" action={() => pick(null)}>
          {t('settings:file.forget')}
        </ActionButton>
      )}
      <ActionButton action={choose}>{t('settings:file.choose')}</ActionButton>
    </>
  );
  return (
    <Card title={t('settings:file.title')} actions={actions}>
      <Stack gap={2}>
        <Text mono>{path}</Text>
        <Text small tone="neutral">
          {t(`shell:origin.${origin}`)}
        </Text>
      </Stack>
      {otherProfile !== null && (
        <Callout
          tone="accent"
          actions={
            <ActionButton small action={() => follow(otherProfile)}>
              {t('settings:file.useProfile')}
            </ActionButton>
          }
        >
          {t('settings:file.otherProfile', { path: otherProfile })}
        </Callout>
      )}
      {(origin === 'flag' || origin === 'hermes-home') && (
        <Callout tone={chosen === null ? 'neutral' : 'warning'}>
          {t(chosen === null ? 'settings:file.outranks' : 'settings:file.overridden', {
            rule: origin === 'flag' ? '--config' : 'HERMES_HOME',
            path: chosen ?? '',
          })}
        </Callout>
      )}
    </Card>
  );
}
