import { ExternalLink } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Invitation, SignInView } from '#shared/auth';
import { sentenceOf, useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useAction } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { CopyButton } from '../../ui/code-block';
import { Field, Input } from '../../ui/field';
import { Row, Stack, Text } from '../../ui/layout';
import { Countdown } from '../../ui/time';

export function PendingSignIn({ name, signIn }: { name: string; signIn: SignInView }): ReactNode {
  const t = useT();
  return (
    <Stack>
      <Row wrap>
        <span role="status">
          <Indicator tone="neutral" icon="busy">
            {t(`signIn:step.${signIn.step}`)}
          </Indicator>
        </span>
        {signIn.step === 'waiting' && (
          <Text tone="neutral">
            <Countdown until={signIn.deadline} text="signIn:timeLeft" />
          </Text>
        )}
      </Row>
      {signIn.step === 'waiting' && <OtherBrowser name={name} url={signIn.url} />}
    </Stack>
  );
}

/** The way in when the browser did not open, or is on another machine. */
function OtherBrowser({ name, url }: { name: string } & Pick<Invitation, 'url'>): ReactNode {
  const t = useT();
  const [redirect, setRedirect] = useState('');
  const { status, run, reset } = useAction('auth.paste');
  return (
    <>
      <Field label={t('signIn:address')}>
        <Input
          mono
          readOnly
          value={url}
          onChange={() => undefined}
          onFocus={({ target }) => target.select()}
        />
        <CopyButton text={url} label={t('signIn:copyAddress')} />
        <IconButton
          small
          icon={ExternalLink}
          label={t('signIn:openAddress')}
          onClick={() => void perform('desktop.openLink', { url })}
        />
      </Field>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void run({ name, redirect });
        }}
      >
        <Field
          label={t('signIn:paste.label')}
          hint={t('signIn:paste.hint')}
          error={status.state === 'failed' ? t(sentenceOf(status.error)) : undefined}
        >
          <Input
            mono
            placeholder="http://127.0.0.1:…/callback?code=…"
            value={redirect}
            onChange={(value) => {
              setRedirect(value);
              reset();
            }}
          />
          <Button type="submit" busy={status.state === 'running'}>
            {t('signIn:paste.submit')}
          </Button>
        </Field>
      </form>
    </>
  );
}
