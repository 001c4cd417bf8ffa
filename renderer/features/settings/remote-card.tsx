import { Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { say, type Message } from '#shared/message';
import { readAddress, readHostName, type RemoteChoice } from '#shared/remote-access';
import { useSlice } from '../../stores/host';
import { Kept, useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { Indicator } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Field, Input } from '../../ui/field';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';

export function RemoteCard(): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const { listen, allowHosts } = useSlice('settings');
  const remote = gateway.state === 'listening' ? gateway.remote : undefined;
  return (
    <Card title={t('settings:remote.title')} description={t('settings:remote.about')}>
      <Entries setting="listen" example="172.17.0.1" read={readAddress} />
      <Entries setting="allowHosts" example="host.docker.internal" read={readHostName} />
      {remote?.urls.map((url) => (
        <p key={url} role="status">
          <Indicator tone="success">{t('settings:remote.answers', { url })}</Indicator>
        </p>
      ))}
      {remote?.problems.map((problem) => (
        <Callout key={problem.message} tone="danger">
          {t(problem)}
        </Callout>
      ))}
      <Callout tone={listen.length + allowHosts.length > 0 ? 'warning' : 'neutral'}>
        {t(say('errors:remote.notEncrypted'))}
      </Callout>
    </Card>
  );
}

const TYPED = new Kept('');

interface EntriesProps {
  setting: keyof RemoteChoice;
  example: string;
  read: (text: string) => { host: string } | Message;
}

function Entries({ setting, example, read }: EntriesProps): ReactNode {
  const t = useT();
  const saved = useSlice('settings')[setting];
  const [typed, setTyped] = useKept(TYPED, { part: setting });
  const [error, setError] = useState<Message>();
  const text = typed.trim();
  const save = (entries: string[]): void => void perform('settings.update', { [setting]: entries });

  const type = (next: string): void => {
    setTyped(next);
    setError(undefined);
  };
  const add = (): void => {
    const outcome = read(text);
    if ('message' in outcome) {
      setError(outcome);
    } else {
      save([...new Set([...saved, text])]);
      type('');
    }
  };

  return (
    <Stack gap={4}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          add();
        }}
      >
        <Field
          inline
          label={t(`settings:remote.${setting}.label`)}
          hint={t(`settings:remote.${setting}.hint`)}
          error={error && t(error)}
        >
          <Input style={{ width: 180 }} placeholder={example} value={typed} onChange={type} />
          <Button type="submit" aria-label={t(`settings:remote.${setting}.add`)} disabled={!text}>
            {t('settings:remote.add')}
          </Button>
        </Field>
      </form>
      {saved.map((name) => (
        <Row key={name}>
          <Text mono truncate>
            {name}
          </Text>
          <Spacer />
          <IconButton
            icon={Trash2}
            label={t('common:form.remove', { name })}
            onClick={() => save(saved.filter((other) => other !== name))}
          />
        </Row>
      ))}
    </Stack>
  );
}
