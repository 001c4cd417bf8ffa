import { useState, type ReactNode } from 'react';
import type { AppView, ConnectionChange, Sharing } from '#shared/connect';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { Checkbox, Field, FieldGroup, Select } from '../../ui/field';
import { Stack, Text } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import styles from './agents.module.css';

export type Intent = 'connect' | 'move' | 'repair' | 'disconnect';

function StartAtLogin(): ReactNode {
  const t = useT();
  if (useSlice('settings').startAtLogin) return null;
  const turnOn = (): Promise<void> =>
    perform('settings.update', { startAtLogin: true }, { text: 'agents:connect.startsAtLogin' });
  return (
    <Callout
      tone="accent"
      actions={
        <ActionButton small action={turnOn}>
          {t('agents:connect.startAtLogin')}
        </ActionButton>
      }
    >
      {t('agents:connect.needsHost')}
    </Callout>
  );
}

function Remarks({ texts }: { texts: string[] }): ReactNode {
  if (texts.length === 0) return null;
  return (
    <ul className={styles.notes}>
      {texts.map((text, index) => (
        <li key={index}>{text}</li>
      ))}
    </ul>
  );
}

/** A scope for each local server that moves, with what it saves and risks. */
function SharingChoices({
  sharing,
  onChange,
}: {
  sharing: Sharing[];
  onChange: (sharing: Sharing[]) => void;
}): ReactNode {
  const t = useT();
  if (sharing.length === 0) return null;
  return (
    <FieldGroup label={t('agents:connect.sharing')}>
      <Stack gap={8}>
        {sharing.map(({ name, scope, choices }) => (
          <Field
            key={name}
            inline
            label={name}
            hint={choices.map((choice) => (choice.scope === scope ? t(choice.tradeOff) : '')).join('')}
          >
            <Select
              value={scope}
              disabled={choices.length < 2}
              options={choices.map(({ scope: value }) => ({ value, label: t(`addServer:scope.${value}`) }))}
              onChange={(chosen) =>
                onChange(sharing.map((row) => (row.name === name ? { ...row, scope: chosen } : row)))
              }
            />
          </Field>
        ))}
      </Stack>
    </FieldGroup>
  );
}

function Preview({ change: { files, stayed, notes, needsHost } }: { change: ConnectionChange }): ReactNode {
  const t = useT();
  return (
    <>
      {files.length === 0 && <Callout>{t('agents:connect.noChange')}</Callout>}
      {needsHost && <StartAtLogin />}
      <Remarks
        texts={[
          ...stayed.map(({ name, reason }) => t('agents:connect.stays', { name, reason })),
          ...notes.map((note) => t(note)),
        ]}
      />
      {files.map(({ path, before, after }) => (
        <div key={path} className={styles.file}>
          <Text small mono>
            {path}
          </Text>
          {before === after ? (
            <Text tone="neutral">{t('agents:connect.onlyHidden')}</Text>
          ) : (
            <Diff label={path} before={before} after={after} />
          )}
        </div>
      ))}
    </>
  );
}

/** Shows what would change, makes the change when the user agrees, and says where the backup is. */
export function ConnectDialog({
  app,
  intent,
  onClose,
}: {
  app: AppView;
  intent: Intent;
  onClose: () => void;
}): ReactNode {
  const t = useT();
  const [move, setMove] = useState(intent === 'move');
  const [done, setDone] = useState<ConnectionChange>();
  // Once the user has chosen, the rows stay on show while the next preview is worked out.
  const [chosen, setChosen] = useState<Sharing[]>();
  const verb = intent === 'disconnect' ? intent : 'connect';
  const request = { app: app.id, move, share: chosen?.map(({ name, scope }) => ({ name, scope })) };
  const preview = useQuery(`apps.${verb}`, { ...request, dryRun: true });
  const sharing = chosen ?? (preview.state === 'ready' ? preview.data.sharing : []);
  const { name } = app;

  if (done)
    return (
      <Dialog
        title={t(`agents:${intent}.done`, { name })}
        onClose={onClose}
        footer={
          <Button variant="primary" autoFocus onClick={onClose}>
            {t('common:done')}
          </Button>
        }
      >
        <Stack>
          <p>{t('agents:connect.restart', { name })}</p>
          {done.backup && <Text tone="neutral">{t('agents:connect.backup')}</Text>}
          {done.backup && <CodeBlock label={t('agents:connect.backup')} text={done.backup} />}
        </Stack>
      </Dialog>
    );

  const apply = async (): Promise<void> => setDone(await client.call(`apps.${verb}`, request));
  const chooseMove = (isOn: boolean): void => {
    setMove(isOn);
    setChosen(undefined);
  };
  const confirm = (
    <ActionButton variant="primary" disabled={preview.state !== 'ready'} action={apply}>
      {t(`agents:${intent}.confirm`)}
    </ActionButton>
  );
  return (
    <Dialog wide title={t(`agents:${intent}.title`, { name })} onClose={onClose} confirm={confirm}>
      <Stack>
        <p>
          {t(
            intent === 'connect' && app.id === 'hermes'
              ? 'agents:connect.hermes'
              : `agents:${intent}.description`,
            { name },
          )}
        </p>
        {intent === 'connect' && app.id !== 'hermes' && app.ownServers > 0 && (
          <Checkbox checked={move} onChange={chooseMove}>
            {t('agents:connect.move')}
          </Checkbox>
        )}
        <SharingChoices sharing={sharing} onChange={setChosen} />
        <Loaded query={preview}>{(change) => <Preview change={change} />}</Loaded>
      </Stack>
    </Dialog>
  );
}
